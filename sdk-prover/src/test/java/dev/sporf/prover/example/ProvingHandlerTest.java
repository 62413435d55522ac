package dev.sporf.prover.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.Prover;
import java.io.ByteArrayInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the adapter that docs/guides/other-servers.md shows. */
class ProvingHandlerTest {
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @TempDir
    Path state;

    private Prover prover;
    private HttpServer server;
    private SporfClient client;

    @BeforeEach
    void start() throws IOException {
        prover = Prover.start(Map.of("tpm", "software", "state-dir", state.toString()));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        HttpHandler handler = new ProvingHandler(prover, ProvingHandlerTest::answer);
        server.createContext("/", handler);
        server.createContext("/tampered", handler)
                .getFilters()
                .add(Filter.beforeHandler("", ProvingHandlerTest::tamper));
        server.createContext("/swapped", handler).getFilters().add(Filter.beforeHandler("", http -> {
            http.setStreams(new ByteArrayInputStream("to=EVIL".getBytes(UTF_8)), null);
        }));
        server.setExecutor(threads);
        server.start();
        client = SporfClient.builder(Policy.parse(Files.readAllBytes(state.resolve("policy.json"))))
                .build();
    }

    @AfterEach
    void stop() {
        server.stop(0);
        threads.shutdownNow();
        prover.close();
    }

    @Test
    void theGuideShowsTheWholeAdapter() throws IOException {
        Path root = Path.of(System.getProperty("sporf.root"));
        String source =
                Files.readString(root.resolve("sdk-prover/src/test/java/dev/sporf/prover/example/ProvingHandler.java"));
        String shown = source.substring(source.indexOf("import "));
        assertThat(shown.lines()).hasSizeLessThan(100);
        assertThat(Files.readString(root.resolve("docs/guides/other-servers.md")))
                .contains(shown);
    }

    @Test
    void responsesAreSignedAndThenAttested() throws Exception {
        for (String path : List.of("/orders?id=a%20b", "/gzip")) {
            VerifiedResponse<byte[]> response = client.send(request("GET", path).build());
            assertThat(response.body()).asString(UTF_8).isEqualTo("order 7");
            assertThat(response.attested().join().level()).isEqualTo(Level.ATTESTED);
        }
        assertThat(attest("HEAD", "/orders")).isEqualTo(Level.ATTESTED);
        assertThat(attest("GET", EndpointCall.BASE + "js/missing.js")).isEqualTo(Level.ATTESTED);
        assertThat(prover.stats().signed()).isEqualTo(4);
        assertThat(prover.stats().unproved()).isZero();
    }

    @Test
    void aChangedBodyIsRejected() {
        assertThatExceptionOfType(RejectedException.class)
                .isThrownBy(() -> attest("GET", "/tampered"))
                .satisfies(e -> assertThat(e.reason()).isEqualTo(Cause.BODY_CHANGED));
    }

    @Test
    void aRequestsBodyIsCoveredThoughTheApplicationIgnoresIt() throws Exception {
        HttpRequest.BodyPublisher body = BodyPublishers.ofString("to=good");
        assertThat(client.send(request("POST", "/orders").POST(body).build())
                        .verdict()
                        .uncovered())
                .isEmpty();
        assertThatExceptionOfType(RejectedException.class)
                .isThrownBy(
                        () -> client.send(request("POST", "/swapped").POST(body).build()))
                .satisfies(e -> assertThat(e.reason()).isEqualTo(Cause.WRONG_REQUEST));
    }

    @Test
    void aServerThatLoadsAnUnapprovedFileIsRejected() throws Exception {
        prover.measure(Files.writeString(state.resolve("plugin.jar"), "plugin"));
        assertThatThrownBy(() -> attest("GET", "/orders")).hasMessageContaining("plugin.jar");
    }

    @Test
    void theApplicationJudgesAPreflightWithoutSporfsNames() throws Exception {
        HttpRequest preflight = request("OPTIONS", "/orders")
                .header("Access-Control-Request-Method", "GET")
                .header("Access-Control-Request-Headers", "sporf-nonce,sporf-request,sporf-salt,x-own")
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(preflight, BodyHandlers.discarding())
                        .headers()
                        .allValues("Access-Control-Allow-Headers"))
                .containsExactly("seen:x-own", "Sporf-Request, Sporf-Salt, Sporf-Nonce, Sporf-Have");
    }

    private Level attest(String method, String path) throws Exception {
        return client.send(request(method, path).build()).attested().join().level();
    }

    private HttpRequest.Builder request(String method, String path) {
        return HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path))
                .method(method, BodyPublishers.noBody());
    }

    private static int answer(HttpExchange http, Headers request, OutputStream body) throws IOException {
        Headers response = http.getResponseHeaders();
        if (http.getRequestMethod().equals("OPTIONS")) {
            response.set("Access-Control-Allow-Origin", "*");
            response.set("Access-Control-Allow-Headers", "seen:" + request.getFirst("Access-Control-Request-Headers"));
            return 204;
        }
        boolean gzip = http.getRequestURI().getPath().equals("/gzip");
        response.set("Content-Type", "text/plain");
        response.set("Content-Encoding", gzip ? "gzip" : "identity");
        try (OutputStream out = gzip ? new GZIPOutputStream(body) : body) {
            out.write("order 7".getBytes(UTF_8));
        }
        return 200;
    }

    private static void tamper(HttpExchange http) {
        http.setStreams(null, new FilterOutputStream(http.getResponseBody()) {
            @Override
            public void write(int value) throws IOException {
                out.write(value == '7' ? '8' : value);
            }
        });
    }
}
