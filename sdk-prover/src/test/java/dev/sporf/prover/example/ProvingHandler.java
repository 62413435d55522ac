package dev.sporf.prover.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.PendingProof;
import dev.sporf.prover.Prover;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import dev.sporf.prover.ResponseHead;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;

/** Serves an application on the JDK's HttpServer, with a proof on each response. */
public record ProvingHandler(Prover prover, Application application) implements HttpHandler {
    public interface Application {
        /** Sets any response headers on the exchange, writes to {@code body}, and returns the status. */
        int answer(HttpExchange http, Headers requestHeaders, OutputStream body) throws IOException;
    }

    public static void main(String[] args) throws IOException {
        Prover prover = Prover.start(Map.of("tpm", "software"));
        HttpServer server = HttpServer.create(new InetSocketAddress("localhost", 8080), 0);
        Application hello = (http, requestHeaders, body) -> {
            body.write("hello\n".getBytes(UTF_8));
            return 200;
        };
        server.createContext("/", new ProvingHandler(prover, hello));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    @Override
    public void handle(HttpExchange http) throws IOException {
        try (http) {
            RequestHead request = new RequestHead(
                    http.getRequestMethod(),
                    "http",
                    Objects.requireNonNullElse(http.getRequestHeaders().getFirst("Host"), ""),
                    http.getRequestURI().getRawPath(),
                    http.getRequestURI().getRawQuery(),
                    http.getRequestHeaders()::get);
            if (prover.isEndpoint(request)) {
                serveEndpoint(http, request);
            } else {
                serveApplication(http, prover.begin(request));
            }
        }
    }

    private void serveApplication(HttpExchange http, PendingProof proof) throws IOException {
        try {
            Headers requestHeaders = new Headers();
            http.getRequestHeaders().forEach(requestHeaders::put);
            proof.replacedRequestHeaders().forEach(requestHeaders::put);
            requestHeaders.values().removeIf(List::isEmpty);

            ByteArrayOutputStream held = new ByteArrayOutputStream();
            Reply refusal = proof.refusal().orElse(null);
            int status = refusal != null ? copy(refusal, http, held) : application.answer(http, requestHeaders, held);
            byte[] body = held.toByteArray();
            prove(http, proof, status, body);
            send(http, status, body);
        } finally {
            proof.abandon(); // Does nothing once the proof is made.
        }
    }

    private void serveEndpoint(HttpExchange http, RequestHead request) throws IOException {
        byte[] posted = http.getRequestBody().readNBytes(prover.bytesToRead(request));
        try (Reply reply = prover.serve(new EndpointCall(request, posted)).join()) {
            reply.headers().forEach(http.getResponseHeaders()::set);
            if (prover.needsProof(request)) {
                prove(http, prover.begin(request), reply.status(), reply.body());
            }
            send(http, reply.status(), reply.body());
        }
    }

    private static int copy(Reply reply, HttpExchange http, OutputStream body) throws IOException {
        reply.headers().forEach(http.getResponseHeaders()::set);
        body.write(reply.body());
        return reply.status();
    }

    private static void prove(HttpExchange http, PendingProof proof, int status, byte[] body) {
        proof.whole(ResponseHead.of(status, http.getResponseHeaders()), body, body.length).join();
    }

    private static void send(HttpExchange http, int status, byte[] body) throws IOException {
        boolean bodyless = body.length == 0 || http.getRequestMethod().equals("HEAD") || status == 204 || status == 304;
        http.sendResponseHeaders(status, bodyless ? -1 : body.length);
        if (!bodyless) {
            http.getResponseBody().write(body);
        }
    }
}
