package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.internal.keys.Pem;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.http.CoveredFields;
import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.node.Routes;
import dev.sporf.prover.internal.server.ProverSettings;
import dev.sporf.prover.internal.server.RequestHints;
import dev.sporf.prover.internal.server.ResponseProver;
import dev.sporf.prover.internal.server.ServedSite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The real prover and the software attester, on loopback. /tampered is changed on its way, and ?gone gives 404. */
final class Shop implements AutoCloseable {
    static final String BODY = "order 7\n";

    final Path lib;
    final Path keyFile;
    /** Served as the signed policy. */
    final Path signedPolicy;

    private final Attester attester;
    private final ResponseProver prover;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    Shop(Path folder) throws IOException {
        lib = Files.createDirectory(folder.resolve("lib"));
        signedPolicy = folder.resolve("signed.json");
        attester = Attester.open(AttesterSettings.parse(
                Map.of("tpm", "software", "state-dir", folder.resolve("node").toString())::get));
        keyFile = Files.writeString(
                folder.resolve("node.pem"),
                Pem.encode("PUBLIC KEY", attester.attestationKey().getEncoded()));
        load("shop.jar");
        prover = ResponseProver.start(
                attester, ProverSettings.parse(name -> null), new ServedSite(null, "", name -> null));
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    String origin() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void load(String name) throws IOException {
        attester.measure(List.of(Files.writeString(lib.resolve(name), name)));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        prover.close();
        attester.close();
    }

    private void answer(HttpExchange http) throws IOException {
        try (http) {
            EndpointReply reply = replyTo(http);
            boolean isHead = http.getRequestMethod().equals("HEAD");
            reply.headers().forEach(http.getResponseHeaders()::set);
            http.sendResponseHeaders(reply.status(), isHead ? -1 : reply.body().length);
            if (!isHead) {
                http.getResponseBody().write(reply.body());
            }
        }
    }

    private EndpointReply replyTo(HttpExchange http) throws IOException {
        URI url = http.getRequestURI();
        String method = http.getRequestMethod();
        if (url.getPath().equals(Routes.BASE + "policy")) {
            return EndpointReply.binary(Files.readAllBytes(signedPolicy));
        }
        if (url.getPath().startsWith(Routes.BASE)) {
            String path = url.getPath().substring(Routes.BASE.length());
            return prover.endpoints()
                    .answer(method, path, url.getQuery(), http.getRequestBody().readAllBytes(), true)
                    .join();
        }
        int status = "gone".equals(url.getQuery()) ? 404 : 200;
        var headers = http.getRequestHeaders();
        Map<String, String> proof = prover.prove(
                new Exchange(
                        method,
                        "http",
                        headers.getFirst("Host"),
                        url.getRawPath(),
                        url.getRawQuery(),
                        headers.getFirst("Sporf-Request"),
                        null,
                        status,
                        null,
                        ""),
                CoveredFields.none(),
                Bytes.sha256(BODY.getBytes(UTF_8)),
                new RequestHints(headers.getFirst("Sporf-Nonce"), headers.getFirst("Sporf-Have"), false, true));
        return new EndpointReply(
                status, proof, (url.getPath().equals("/tampered") ? "order 8\n" : BODY).getBytes(UTF_8));
    }
}
