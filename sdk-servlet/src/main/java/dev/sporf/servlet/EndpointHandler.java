package dev.sporf.servlet;

import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Carries requests to the prover's endpoints. One that waits for a quote or a client holds no thread. Thread-safe. */
final class EndpointHandler {
    private final Services services;

    EndpointHandler(Services services) {
        this.services = services;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // They cannot fail.
    void serve(RequestHead head, HttpServletRequest request, HttpServletResponse response) throws IOException {
        String client = request.getRemoteAddr();
        int limit = services.prover().bytesToRead(head);
        boolean isAsync = request.isAsyncSupported();
        // The streams of other filters' wrappers often ignore a listener. With one, Tomcat never ends a HEAD over
        // HTTP/2, whose write cannot block anyway.
        boolean mayListen = isAsync && !head.method().equals("HEAD") && !(response instanceof ServletResponseWrapper);
        if (limit > 0 && isAsync && !(request instanceof ServletRequestWrapper)) {
            AsyncContext context = request.startAsync(request, response);
            if (!services.memory().posted().takesNewcomers()) {
                // All in this dispatch, so that the container is rid of the request at once.
                BodyReader.ignore(services, context);
                ReplyWriter.write(Reply.busy(), response);
                context.complete();
                return;
            }
            ReplyWriter writer = ReplyWriter.of(context);
            BodyReader.read(services, context, limit)
                    .thenCompose(posted -> answer(head, posted, client))
                    .thenAccept(ready -> writer.send(ready, mayListen));
            return;
        }
        Optional<byte[]> posted = limit > 0
                ? BodyReader.readBlocking(services.memory().posted(), request, limit)
                : Optional.of(new byte[0]);
        CompletableFuture<Reply> reply = answer(head, posted, client);
        if (reply.isDone() ? mayListen && reply.join().body().length > ReplyWriter.PIECE : isAsync) {
            sendLater(reply, request, response, mayListen);
            return;
        }
        if (!reply.isDone()) {
            services.warnOnce(
                    "the filter has no async support, so each waiting proof request holds a thread",
                    request.getContextPath() + EndpointCall.BASE);
        }
        try (Reply ready = reply.join()) {
            ReplyWriter.write(ready, response);
        }
    }

    private CompletableFuture<Reply> answer(RequestHead head, Optional<byte[]> posted, String client) {
        return posted.map(body -> services.prover().serve(new EndpointCall(head, body, client)))
                .orElseGet(() -> CompletableFuture.completedFuture(Reply.busy()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // They cannot fail.
    private static void sendLater(
            CompletableFuture<Reply> reply,
            HttpServletRequest request,
            HttpServletResponse response,
            boolean mayListen) {
        try {
            ReplyWriter writer = ReplyWriter.of(request.startAsync(request, response));
            reply.thenAccept(ready -> writer.send(ready, mayListen));
        } catch (RuntimeException | Error e) {
            reply.thenAccept(Reply::close);
            throw e;
        }
    }
}
