package dev.sporf.servlet;

import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.node.ReplyBudget;
import dev.sporf.prover.internal.node.Routes;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Serves what is under {@code /.well-known/sporf/}. A request that waits for a quote holds no thread. Thread-safe. */
final class EndpointHandler {
    private static final Pattern ACCEPTS_GZIP =
            Pattern.compile("(?i)(?:^|,)\\s*gzip\\s*(?:$|,|;\\s*q=(?:1|0\\.0*[1-9]))");
    private static final String MODULES = "js/";

    private final ReplyBudget largeReplies = new ReplyBudget();
    private final Services services;
    private final String base;
    private final BrowserModules modules = new BrowserModules();

    EndpointHandler(Services services, String contextPath) {
        this.services = services;
        this.base = contextPath + Routes.BASE;
    }

    boolean handles(HttpServletRequest request) {
        return request.getRequestURI().startsWith(base);
    }

    boolean isModule(HttpServletRequest request) {
        return request.getMethod().equals("GET")
                && request.getRequestURI().startsWith(MODULES, base.length())
                && handles(request);
    }

    void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getRequestURI().substring(base.length());
        // No answer depends on a cookie, and the ticket of a dynamic response cannot be guessed. The logs are as public
        // as the server. The health report counts its traffic, so it stays with its own origin.
        if (!path.equals("health")) {
            response.setHeader(Cors.ALLOW_ORIGIN, "*");
        }
        if (Cors.isPreflight(request)) {
            response.setStatus(HttpServletResponse.SC_NO_CONTENT);
            response.setHeader("Access-Control-Allow-Methods", "GET, POST");
            response.setHeader(Cors.ALLOW_HEADERS, "*");
            response.setHeader("Access-Control-Max-Age", "86400");
            return;
        }
        String method = request.getMethod();
        if (path.startsWith(MODULES)) {
            EndpointReply module = modules.answer(method, path.substring(MODULES.length()), request.getHeader("If-None-Match"));
            send(module, response, largeReplies);
            return;
        }
        boolean hasBody = method.equals("POST");
        if (hasBody && BodyReader.canRead(request)) {
            AsyncContext context = request.startAsync(request, response);
            sendLater(
                    BodyReader.read(context, Routes.MAX_BODY + 1)
                            .thenCompose(body -> answer(request, method, path, body))
                            .exceptionally(EndpointHandler::failure),
                    context);
            return;
        }
        byte[] body = hasBody ? request.getInputStream().readNBytes(Routes.MAX_BODY + 1) : new byte[0];
        CompletableFuture<EndpointReply> reply = answer(request, method, path, body).exceptionally(EndpointHandler::failure);
        if (!reply.isDone() && request.isAsyncSupported()) {
            sendLater(reply, request.startAsync(request, response));
            return;
        }
        if (!reply.isDone()) {
            services.warnOnce("the filter has no async support, so each waiting proof request holds a thread", base);
        }
        send(reply.join(), response, largeReplies);
    }

    private CompletableFuture<EndpointReply> answer(HttpServletRequest request, String method, String path, byte[] body) {
        String codings = request.getHeader("Accept-Encoding");
        boolean gzip = codings != null && ACCEPTS_GZIP.matcher(codings).find();
        return services.prover().endpoints().answer(method, path, request.getQueryString(), body, gzip);
    }

    private static EndpointReply failure(Throwable fault) {
        Services.LOG.log(Level.WARNING, "Sporf: an endpoint failed", fault);
        return EndpointReply.error(500, "the endpoint failed");
    }

    /** The reply comes on the thread that quotes, which must not wait for a client. */
    @SuppressWarnings("FutureReturnValueIgnored") // It fails only if the container has ended the request already.
    private void sendLater(CompletableFuture<EndpointReply> reply, AsyncContext context) {
        // The endpoints have deadlines of their own.
        context.setTimeout(0);
        reply.thenAccept(ready -> context.start(() -> {
            try {
                send(ready, (HttpServletResponse) context.getResponse(), largeReplies);
            } catch (IOException | IllegalStateException e) {
                Services.clientLeft(e);
            }
            try {
                context.complete();
            } catch (IllegalStateException endedByContainer) {
                Services.clientLeft(endedByContainer);
            }
        }));
    }

    static void send(EndpointReply reply, HttpServletResponse response, ReplyBudget largeReplies) throws IOException {
        EndpointReply admitted = largeReplies.admit(reply);
        try {
            write(admitted, response);
        } finally {
            largeReplies.release(admitted);
        }
    }

    private static void write(EndpointReply reply, HttpServletResponse response) throws IOException {
        response.setStatus(reply.status());
        reply.headers().forEach(response::setHeader);
        // A refusal may leave the request's body unread. With a length it would leave at once, before Jetty can add
        // that it is going to close the connection, and the client's next request would be lost.
        if (reply.status() == HttpServletResponse.SC_OK) {
            response.setContentLength(reply.body().length);
        }
        if (reply.status() != HttpServletResponse.SC_NOT_MODIFIED) {
            response.getOutputStream().write(reply.body());
        }
    }
}
