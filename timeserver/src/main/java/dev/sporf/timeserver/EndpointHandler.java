package dev.sporf.timeserver;

import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.node.ReplyBudget;
import dev.sporf.prover.internal.node.Routes;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Carries requests from Jetty to the endpoints. One that waits for a quote holds no thread. */
final class EndpointHandler extends Handler.Abstract.NonBlocking {
    private final Routes routes;
    private final ReplyBudget largeReplies;

    EndpointHandler(Routes routes, ReplyBudget largeReplies) {
        this.routes = routes;
        this.largeReplies = largeReplies;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        // No endpoint here reads a body. If some is still to come, this makes Jetty announce that it will close.
        request.consumeAvailable();
        send(answer(request), response, done);
        return true;
    }

    private CompletableFuture<EndpointReply> answer(Request request) {
        String path = request.getHttpURI().getPath();
        if (!path.startsWith(Routes.BASE)) {
            return Routes.now(EndpointReply.error(404, "the endpoints are under " + Routes.BASE));
        }
        return routes.answer(
                request.getMethod(),
                path.substring(Routes.BASE.length()),
                request.getHttpURI().getQuery(),
                new byte[0],
                request.getHeaders().getQualityCSV(HttpHeader.ACCEPT_ENCODING).contains("gzip"));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Its failure goes to the callback.
    private void send(CompletableFuture<EndpointReply> answer, Response response, Callback done) {
        answer.thenAccept(reply -> write(largeReplies.admit(reply), response, done))
                .exceptionally(failure -> {
                    done.failed(failure);
                    return null;
                });
    }

    private void write(EndpointReply admitted, Response response, Callback done) {
        response.setStatus(admitted.status());
        admitted.headers().forEach(response.getHeaders()::put);
        response.write(
                true, ByteBuffer.wrap(admitted.body()), Callback.from(() -> largeReplies.release(admitted), done));
    }
}
