package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.internal.keys.Pem;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.Frames;
import dev.sporf.prover.PendingProof;
import dev.sporf.prover.Prover;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import dev.sporf.prover.ResponseHead;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * The real prover, by default with the software attester, on loopback. /echo describes its request, and ?gone gives 404. On the way,
 * /tampered has its body changed, and the query "relay=" changes a request's "body", "tenant" or "validator", or a
 * response's "link".
 */
final class Shop implements AutoCloseable {
    static final String BODY = "order 7\n";

    final Path lib;
    final Path keyFile;
    /** Served as the signed policy. */
    final Path signedPolicy;

    private final Prover prover;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    Shop(Path folder) throws IOException {
        this(
                folder,
                Map.of("tpm", "software", "state-dir", folder.resolve("node").toString()));
    }

    Shop(Path folder, Map<String, String> settings) throws IOException {
        lib = Files.createDirectory(folder.resolve("lib"));
        signedPolicy = folder.resolve("signed.json");
        prover = Prover.start(settings);
        PublicKey key = PolicyFile.parse(prover.matchingPolicy())
                .servers()
                .get(0)
                .keys()
                .values()
                .iterator()
                .next();
        keyFile = Files.writeString(folder.resolve("node.pem"), Pem.encode("PUBLIC KEY", key.getEncoded()));
        load("shop.jar");
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    String origin() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void load(String name) throws IOException {
        prover.measure(Files.writeString(lib.resolve(name), name));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        prover.close();
    }

    private void answer(HttpExchange http) throws IOException {
        URI url = http.getRequestURI();
        String query = String.valueOf(url.getQuery());
        Headers headers = new Headers();
        headers.putAll(http.getRequestHeaders());
        if (query.equals("relay=tenant")) {
            headers.set("X-Tenant", "evil");
        }
        if (query.equals("relay=validator")) {
            headers.set("If-None-Match", "\"7\"");
        }
        byte[] posted = http.getRequestBody().readAllBytes();
        if (query.equals("relay=body")) {
            posted[0]++;
        }
        RequestHead request = new RequestHead(
                http.getRequestMethod(),
                "http",
                headers.getFirst("Host"),
                url.getRawPath(),
                url.getRawQuery(),
                headers::get);
        if (url.getPath().equals(EndpointCall.BASE + "policy")) {
            send(http, 200, Files.readAllBytes(signedPolicy));
        } else if (prover.isEndpoint(request)) {
            try (Reply reply = prover.serve(new EndpointCall(request, posted)).join()) {
                reply.headers().forEach(http.getResponseHeaders()::set);
                send(http, reply.status(), reply.body());
            }
        } else if (url.getPath().equals("/events")) {
            stream(http, request);
        } else {
            prove(http, request, posted);
        }
    }

    /** Two events. The query says whether the second is "changed" or "cut" on the way, or the first is "endless". */
    private void stream(HttpExchange http, RequestHead request) throws IOException {
        http.getResponseHeaders().set("Content-Type", "text/event-stream");
        PendingProof proof = prover.begin(request);
        proof.watch(InputStream.nullInputStream()).close();
        Frames frames =
                proof.frames(ResponseHead.of(200, http.getResponseHeaders())).orElseThrow();
        try (http) {
            http.sendResponseHeaders(200, 0);
            do {
                http.getResponseBody().write(frames.next("data: 1\n\n".getBytes(UTF_8), 0, 9));
                http.getResponseBody().flush();
                LockSupport.parkNanos(5_000_000);
            } while ("endless".equals(request.query()));
            if (!"cut".equals(request.query())) {
                String last = new String(frames.last("data: 2\n\n".getBytes(UTF_8), 0, 9), UTF_8);
                last = "changed".equals(request.query()) ? last.replace("data: 2", "data: 3") : last;
                http.getResponseBody().write(last.getBytes(UTF_8));
            }
        }
    }

    private void prove(HttpExchange http, RequestHead request, byte[] posted) throws IOException {
        PendingProof proof = prover.begin(request);
        String text;
        try (InputStream in = proof.watch(new ByteArrayInputStream(posted))) {
            byte[] read = in.readNBytes("glance".equals(request.query()) ? 3 : Integer.MAX_VALUE);
            text = request.method() + " " + request.lines("Content-Type") + " " + new String(read, UTF_8);
        }
        Headers headers = http.getResponseHeaders();
        headers.set("Link", "</next>");
        int status = "gone".equals(request.query()) ? 404 : 200;
        byte[] body = (request.path().equals("/echo") ? text : BODY).getBytes(UTF_8);
        if (request.lines("If-None-Match").contains("\"7\"")) {
            status = 304;
            body = new byte[0];
        }
        try (Reply refusal = proof.refusal().orElse(null)) {
            if (refusal != null) {
                refusal.headers().forEach(headers::set);
                status = refusal.status();
                body = refusal.body();
            }
        }
        proof.whole(ResponseHead.of(status, headers), body, body.length).join();
        headers.add("Set-Cookie", "balancer=1");
        if ("relay=link".equals(request.query())) {
            headers.set("Link", "</evil>");
        }
        send(http, status, request.path().equals("/tampered") ? "order 8\n".getBytes(UTF_8) : body);
    }

    private static void send(HttpExchange http, int status, byte[] body) throws IOException {
        try (http) {
            boolean isHead = http.getRequestMethod().equals("HEAD");
            http.sendResponseHeaders(status, isHead ? -1 : body.length);
            if (!isHead) {
                http.getResponseBody().write(body);
            }
        }
    }
}
