package dev.sporf.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.it.Case.Proof;
import dev.sporf.servlet.SporfFilter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointsTest extends Sites {
    private static final String BASE = "/.well-known/sporf/";

    @Test
    void eachEndpointAnswers() throws Exception {
        TestSite site = start(Map.of());
        assertThat(Client.plain("GET", site.url(BASE + "health")).body())
                .asString()
                .contains("\"unproved\"");
        assertThat(Client.plain("GET", site.url(BASE + "jwks.json")).body())
                .asString()
                .contains("Ed25519");
        assertThat(Client.plain("HEAD", site.url(BASE + "health")).statusCode()).isEqualTo(200);

        HttpResponse<byte[]> module = Client.plain("GET", site.url(BASE + "js/sporf.js"));
        assertThat(module.body()).asString().contains("export");
        assertThat(module.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/javascript");
        assertThat(module.headers().firstValue("Sporf-Proof")).isPresent();
        String etag = module.headers().firstValue("ETag").orElseThrow();
        assertThat(Client.plain("GET", site.url(BASE + "js/sporf.js"), "If-None-Match", etag)
                        .statusCode())
                .isEqualTo(304);

        for (String absent : List.of("", "nothing", "policy", "js/absent.js", "js/", "js/sporf.js.map")) {
            assertThat(Client.plain("GET", site.url(BASE + absent)).statusCode())
                    .as(absent)
                    .isEqualTo(404);
        }
        assertThat(Client.plain("HEAD", site.url(BASE + "js/sporf.js")).statusCode())
                .isEqualTo(200);
        assertThat(Client.plain("POST", site.url(BASE + "js/sporf.js")).statusCode())
                .isEqualTo(405);
        HttpRequest oversized = HttpRequest.newBuilder(site.url(BASE + "proofs"))
                .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[65_537]))
                .build();
        assertThat(Client.HTTP
                        .send(oversized, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(413);
        // Only a GET under js/ is proved: the module, and the three that are absent.
        assertThat(site.filter().stats()).hasToString("signed 4, follow-up only 0, static 0, unproved 0");
    }

    /** The container has 16 threads. The proof is that of an open stream, so it cannot come until the test allows. */
    @Test
    void waitingProofRequestsHoldNoThread() throws Exception {
        TestSite site = start(Map.of());
        Semaphore end = new Semaphore(0);
        URI events = site.serve("events", c -> {
            c.response().setContentType("text/event-stream");
            c.response().flushBuffer();
            end.acquire();
        });
        HttpResponse<?> stream = site.client().open(Client.HTTP, "GET", events).response();
        HttpRequest proof = HttpRequest.newBuilder(events.resolve(
                        stream.headers().firstValue("X-Attest-URL").orElseThrow()))
                .build();
        List<CompletableFuture<HttpResponse<Void>>> waiting = Stream.generate(
                        () -> Client.HTTP.sendAsync(proof, HttpResponse.BodyHandlers.discarding()))
                .limit(100)
                .toList();

        for (int i = 0; i < 3; i++) {
            site.client().get(site.serve("hello", c -> c.write("hello"))).assertProved(Proof.SIGNED);
        }
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        end.release();
        assertThat(waiting).allMatch(answer -> answer.join().statusCode() == 200);
    }

    /** The container has 16 threads, and says "continue" only once one of them has taken the request. */
    @Test
    void clientsThatStallInABodyHoldNoThread() throws Exception {
        TestSite site = start(Map.of());
        URI proofs = site.url(BASE + "proofs");
        String head = "POST " + proofs.getRawPath()
                + " HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n";
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int i = 0; i < 40; i++) {
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), proofs.getPort());
                stalled.add(socket);
                socket.getOutputStream().write(head.getBytes(US_ASCII));
                assertThat(status(socket)).isEqualTo(100);
                socket.getOutputStream().write("half".getBytes(US_ASCII));
            }
            stalled.remove(0).close();
            site.client().get(site.serve("hello", c -> c.write("hello"))).assertProved(Proof.SIGNED);
            for (Socket socket : stalled) {
                socket.getOutputStream().write("-done".getBytes(US_ASCII));
                assertThat(status(socket)).isEqualTo(200);
            }
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    /** The end of the body is sent only after the answer, so the server cannot have read it by chance. */
    @ParameterizedTest
    @CsvSource({"POST, js/sporf.js, 0, 405", "PUT, proofs, 0, 405", "POST, proofs, 65537, 413"})
    void aRefusalKeepsTheConnectionOrSaysThatItCloses(String method, String name, int early, int status)
            throws Exception {
        URI url = start(Map.of()).url(BASE + name);
        String head = "%s %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n";
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort())) {
            String first = head.formatted(method, url.getRawPath(), early + 4) + "x".repeat(early);
            socket.getOutputStream().write(first.getBytes(US_ASCII));
            BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
            assertThat(lines.readLine()).startsWith("HTTP/1.1 " + status);
            List<String> fields =
                    lines.lines().takeWhile(line -> !line.isEmpty()).toList();
            assertThat(lines.readLine()).as("the cause").isNotBlank();

            if (Container.isJetty() || status == 413) {
                assertThat(fields).contains("Connection: close");
            } else {
                String second = "late"
                        + head.formatted("GET", url.resolve(BASE + "health").getRawPath(), 0);
                socket.getOutputStream().write(second.getBytes(US_ASCII));
                assertThat(lines.readLine()).startsWith("HTTP/1.1 ");
            }
        }
    }

    private static int status(Socket socket) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        return Integer.parseInt(lines.readLine().substring(9, 12));
    }

    @Test
    void proofsStillComeWithoutAsyncSupport() throws Exception {
        TestSite site = start(Map.of("software-quote-millis", "200"), (context, settings) -> {
            SporfFilter filter = new SporfFilter(settings);
            context.addFilter("sporf", filter).addMappingForUrlPatterns(null, false, "/*");
            return filter;
        });
        site.client().get(site.serve("hello", c -> c.write("hello"))).assertProved(Proof.SIGNED);
    }
}
