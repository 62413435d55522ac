package dev.sporf.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A base for tests of a client that asks for frames. The site's timer never fires, so a held byte is a hang. */
abstract class Streams {
    static final String EVENTS = "text/event-stream;charset=UTF-8";
    static final String NDJSON = "application/x-ndjson";

    static TestSite site;

    final Semaphore clientHasRead = new Semaphore(0);

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        site = TestSite.filtered(scratch, Map.of("hold-millis", "60000"));
    }

    @AfterAll
    static void stop() throws Exception {
        site.stop();
    }

    static SporfClient client(TestSite of, HttpClient.Version version) throws Exception {
        HttpClient http = HttpClient.newBuilder().version(version).build();
        // The first request upgrades the connection.
        assertThat(http.send(get(of.url("/.well-known/sporf/health")), HttpResponse.BodyHandlers.discarding())
                        .version())
                .isEqualTo(version);
        return SporfClient.builder(Policy.read(of.policy())).httpClient(http).build();
    }

    static VerifiedStream open(URI url, HttpClient.Version version) throws Exception {
        return client(site, version).stream(get(url), Level.SIGNED);
    }

    static VerifiedStream open(URI url) throws Exception {
        return open(url, HttpClient.Version.HTTP_1_1);
    }

    static HttpRequest get(URI url) {
        return HttpRequest.newBuilder(url).build();
    }

    /** Reads exactly that text, and lets the handler go on. */
    void expect(VerifiedStream stream, String text) throws IOException {
        assertThat(stream.body().readNBytes(text.getBytes(UTF_8).length))
                .asString(UTF_8)
                .isEqualTo(text);
        clientHasRead.release();
    }

    static void assertEnds(VerifiedStream stream, byte[] rest) throws IOException {
        assertThat(stream.body().readAllBytes()).isEqualTo(rest);
        assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
    }

    static void assertEnds(VerifiedStream stream, String rest) throws IOException {
        assertEnds(stream, rest.getBytes(UTF_8));
    }
}
