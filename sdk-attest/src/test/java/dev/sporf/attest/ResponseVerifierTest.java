package dev.sporf.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.testing.LiveSite;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** The verifier under another HTTP client than the one that {@link SporfClient} wraps. */
class ResponseVerifierTest extends ClientTestBase {
    private static Transport.Reply send(URI url, byte[] body, int maxBytes, Duration timeout) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        assertThat(body).isNull();
        boolean isPacked = "gzip".equals(connection.getContentEncoding());
        try (InputStream in =
                isPacked ? new GZIPInputStream(connection.getInputStream()) : connection.getInputStream()) {
            return new Transport.Reply(connection.getResponseCode(), in.readNBytes(maxBytes + 1));
        }
    }

    private ResponseVerifier.Builder verifier() throws IOException {
        return ResponseVerifier.builder(site.policy()).clock(clock).transport(ResponseVerifierTest::send);
    }

    private ResponseProof fetch(PreparedRequest request) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) site.url("/page").toURL().openConnection();
        request.headers().forEach(connection::setRequestProperty);
        try (InputStream body = connection.getInputStream()) {
            return request.verify(connection.getResponseCode(), connection.getHeaderFields(), body, Level.ATTESTED);
        }
    }

    private ResponseProof fetch(ResponseVerifier.Builder verifier) throws IOException {
        return fetch(verifier.build().prepare("GET", site.url("/page")));
    }

    @Test
    void aPreparedRequestVerifiesOneResponse() throws Exception {
        PreparedRequest request = verifier().build().prepare("GET", site.url("/page"));
        Verdict verdict = fetch(request).verdict();
        assertThat(verdict.level()).isEqualTo(Level.ATTESTED);
        assertThat(verdict.uncovered()).containsExactly("request fields", "request body");
        assertThatThrownBy(() -> fetch(request)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aTransportIsHeldToTheDeadlineAndThenInterrupted() {
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        Transport stuck = (url, body, maxBytes, timeout) -> {
            LiveSite.hang();
            interrupted.complete(true);
            throw new IOException("gave up");
        };
        assertRejected(
                Cause.PROOF_UNAVAILABLE, () -> fetch(verifier().transport(stuck).timeout(Duration.ofSeconds(1))));
        assertThat(interrupted.join()).isTrue();
    }

    @Test
    void aTransportThatOverrunsOrThrowsGivesNoProof() {
        Transport greedy = (url, body, maxBytes, timeout) -> url.getPath().contains("/proof/")
                ? new Transport.Reply(200, new byte[maxBytes + 1])
                : send(url, body, maxBytes, timeout);
        assertThat(assertRejected(
                        Cause.PROOF_UNAVAILABLE, () -> fetch(verifier().transport(greedy))))
                .hasMessageContaining("longer than");
        Transport broken = (url, body, maxBytes, timeout) -> {
            throw new IllegalStateException("closed");
        };
        assertRejected(Cause.PROOF_UNAVAILABLE, () -> fetch(verifier().transport(broken)));
    }
}
