package dev.sporf.servlet;

import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.Prover;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Carries requests to the prover's endpoints. One that waits for a quote holds no thread. Thread-safe. */
final class EndpointHandler {
    private final Services services;

    EndpointHandler(Services services) {
        this.services = services;
    }

    void serve(RequestHead head, HttpServletRequest request, HttpServletResponse response) throws IOException {
        Prover prover = services.prover();
        int limit = prover.bytesToRead(head);
        if (limit > 0 && BodyReader.canRead(request)) {
            AsyncContext context = request.startAsync(request, response);
            sendLater(
                    BodyReader.read(context, limit).thenCompose(body -> prover.serve(new EndpointCall(head, body))),
                    context);
            return;
        }
        byte[] body = limit > 0 ? request.getInputStream().readNBytes(limit) : new byte[0];
        CompletableFuture<Reply> reply = prover.serve(new EndpointCall(head, body));
        if (!reply.isDone() && request.isAsyncSupported()) {
            sendLater(reply, request.startAsync(request, response));
            return;
        }
        if (!reply.isDone()) {
            services.warnOnce(
                    "the filter has no async support, so each waiting proof request holds a thread",
                    request.getContextPath() + EndpointCall.BASE);
        }
        try (Reply ready = reply.join()) {
            write(ready, response);
        }
    }

    /** The reply comes on the thread that quotes, which must not wait for a client. */
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    private static void sendLater(CompletableFuture<Reply> reply, AsyncContext context) {
        // The endpoints have deadlines of their own.
        context.setTimeout(0);
        reply.thenAccept(ready -> {
            try {
                context.start(() -> sendAndComplete(ready, context));
            } catch (RuntimeException endedByContainer) {
                ready.close();
                Services.clientLeft(endedByContainer);
            }
        });
    }

    private static void sendAndComplete(Reply reply, AsyncContext context) {
        try (reply) {
            write(reply, (HttpServletResponse) context.getResponse());
        } catch (IOException | IllegalStateException e) {
            Services.clientLeft(e);
        }
        try {
            context.complete();
        } catch (IllegalStateException endedByContainer) {
            Services.clientLeft(endedByContainer);
        }
    }

    static void write(Reply reply, HttpServletResponse response) throws IOException {
        response.setStatus(reply.status());
        reply.headers().forEach(response::setHeader);
        // A refusal may leave the request's body unread. With a length it would leave at once, before Jetty can add
        // that it is going to close the connection, and the client's next request would be lost.
        if (reply.status() == HttpServletResponse.SC_OK) {
            response.setContentLength(reply.body().length);
        }
        if (reply.body().length > 0) {
            response.getOutputStream().write(reply.body());
        }
    }
}
