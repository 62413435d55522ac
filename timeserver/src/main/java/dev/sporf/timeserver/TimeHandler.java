package dev.sporf.timeserver;

import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Carries requests from Jetty to the endpoints. One that waits for a quote holds no thread. */
final class TimeHandler extends Handler.Abstract.NonBlocking {
    private final Function<EndpointCall, CompletableFuture<Reply>> endpoints;

    TimeHandler(Function<EndpointCall, CompletableFuture<Reply>> endpoints) {
        this.endpoints = endpoints;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Its failure goes to the callback.
    public boolean handle(Request request, Response response, Callback done) {
        // No endpoint here reads a body. If some is still to come, this makes Jetty announce that it will close.
        request.consumeAvailable();
        endpoints.apply(new EndpointCall(headOf(request), new byte[0])).thenAccept(reply -> {
            Callback sent = Callback.from(reply::close, done);
            try {
                response.setStatus(reply.status());
                reply.headers().forEach(response.getHeaders()::put);
                response.write(true, ByteBuffer.wrap(reply.body()), sent);
            } catch (RuntimeException e) {
                sent.failed(e);
            }
        });
        return true;
    }

    private static RequestHead headOf(Request request) {
        HttpURI uri = request.getHttpURI();
        return new RequestHead(
                request.getMethod(),
                "http",
                Objects.requireNonNullElse(uri.getAuthority(), ""),
                uri.getPath(),
                uri.getQuery(),
                request.getHeaders()::getValuesList);
    }
}
