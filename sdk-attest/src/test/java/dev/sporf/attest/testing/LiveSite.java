package dev.sporf.attest.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.sporf.attest.Policy;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.tree.MerkleTree;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;

/** Plays {@link Scenario}s over HTTP on loopback. Its clock stands at {@link Scenario#NOW}. */
public final class LiveSite implements AutoCloseable {
    public record Seen(String method, String target, Headers headers) {}

    public final TestNode web = new TestNode("web");
    public final TestNode time = new TestNode("time");
    public final List<Seen> seen = new CopyOnWriteArrayList<>();
    /** By the start of the path; the longest match answers. */
    public final Map<String, HttpHandler> handlers = new ConcurrentHashMap<>();

    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final AtomicInteger positions = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    public LiveSite() throws IOException {
        page("/", scenario -> {});
        endpoint("", exchange -> reply(exchange, 404, new byte[0]));
        endpoint("proof", this::proofs);
        endpoint("log/", this::log);
        endpoint("time/", this::time);
        server.createContext("/", exchange -> {
            String target = exchange.getRequestURI().toString();
            seen.add(new Seen(exchange.getRequestMethod(), target, exchange.getRequestHeaders()));
            String route = handlers.keySet().stream()
                    .filter(target::startsWith)
                    .max(String::compareTo)
                    .orElseThrow();
            try (exchange) {
                handlers.get(route).handle(exchange);
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    public URI url(String path) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
    }

    public HttpRequest get(String path) {
        return HttpRequest.newBuilder(url(path)).build();
    }

    /** The policy that approves the nodes as they are now, on any port. */
    public ObjectNode policyJson() {
        return scenario().policy("http://127.0.0.1:*");
    }

    public Policy policy() throws IOException {
        return Policy.parse(policyJson().toString().getBytes(UTF_8));
    }

    public void page(String path, Consumer<Scenario> setUp) {
        handlers.put(path, exchange -> {
            Scenario scenario = prove(exchange, setUp);
            reply(exchange, scenario.status, scenario.body);
        });
    }

    public void endpoint(String name, HttpHandler handler) {
        handlers.put(Scenario.ENDPOINT + name, handler);
    }

    /** The requests so far whose target contains the text. */
    public List<Seen> requests(String text) {
        return seen.stream().filter(request -> request.target().contains(text)).toList();
    }

    /** Sets the response's headers, and leaves the rest to the caller. */
    public Scenario prove(HttpExchange exchange, Consumer<Scenario> setUp) throws IOException {
        Scenario scenario = scenario();
        scenario.method = exchange.getRequestMethod();
        scenario.url = url(exchange.getRequestURI().toString()).toString();
        scenario.nonce = exchange.getRequestHeaders().getFirst("Sporf-Nonce");
        scenario.commitment =
                Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Sporf-Request"), "");
        String salt = exchange.getRequestHeaders().getFirst("Sporf-Salt");
        if (salt != null) {
            scenario.secret = Bytes.fromBase64url(salt, 16, "the salt");
            RequestCommitment commitment = RequestCommitment.parse(scenario.commitment);
            scenario.streamKey = commitment.stream();
            scenario.requestBody =
                    commitment.coversBody() ? exchange.getRequestBody().readAllBytes() : null;
            List<String> changed = commitment.mismatches(
                    scenario.method,
                    scenario.secret,
                    name -> exchange.getRequestHeaders().getOrDefault(name, List.of()));
            if (!changed.isEmpty()) {
                scenario.fields.put("sporf-refused", String.join(", ", changed));
            }
        }
        setUp.accept(scenario);
        play(scenario).forEach((name, lines) -> exchange.getResponseHeaders().put(name, new ArrayList<>(lines)));
        return scenario;
    }

    public Scenario scenario() {
        Scenario scenario = new Scenario();
        scenario.web = web;
        scenario.time = time;
        scenario.position = Integer.toString(positions.incrementAndGet());
        return scenario;
    }

    /** Keeps the follow-up proof, and returns the headers. */
    public synchronized Map<String, List<String>> play(Scenario scenario) {
        Scenario.Played played = scenario.play();
        answers.put(played.ticket(), played.answer());
        return played.headers();
    }

    /** Keeps the proof of the stream's frames so far. */
    public synchronized void quote(TestStream stream) {
        answers.put(stream.ticket().toString(), stream.quote());
    }

    public void proofs(HttpExchange exchange) throws IOException {
        List<String> tickets = exchange.getRequestMethod().equals("POST")
                ? new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        .lines()
                        .toList()
                : List.of(lastSegment(exchange));
        List<Answer> found = tickets.stream()
                .map(ticket -> answers.getOrDefault(ticket, Answer.Unproved.UNKNOWN))
                .toList();
        reply(exchange, 200, new ProofBundle(found).toBytes());
    }

    public void log(HttpExchange exchange) throws IOException {
        TestNode node =
                exchange.getRequestURI().getPath().contains(web.run.node().toString()) ? web : time;
        LogKind kind = lastSegment(exchange).equals("ima") ? LogKind.IMA : LogKind.APP;
        int from = Integer.parseInt(exchange.getRequestURI().getQuery().substring("from=".length()));
        exchange.getResponseHeaders().set("Content-Encoding", "gzip");
        reply(
                exchange,
                200,
                gzip(Logs.bytes(node.logs.get(kind).stream().skip(from).toList())));
    }

    public void answerTime(HttpExchange exchange, byte[] nonce) throws IOException {
        MerkleTree nonces = Scenario.treeAround(Leaves.nonce(nonce));
        Answer answer = new Answer.Inclusion(
                scenario().timeEpoch(Scenario.NOW, TreeHead.of(nonces)), 1, nonces.inclusionProof(1));
        reply(exchange, 200, new ProofBundle(List.of(answer)).toBytes());
    }

    public static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    public static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    /** Blocks a handler until the site closes. */
    public static void hang() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }

    private void time(HttpExchange exchange) throws IOException {
        answerTime(exchange, Bytes.fromBase64url(lastSegment(exchange), 16, "the nonce"));
    }

    private static String lastSegment(HttpExchange exchange) {
        String path = exchange.getRequestURI().getPath();
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
