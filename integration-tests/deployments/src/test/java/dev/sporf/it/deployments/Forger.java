package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.internal.wire.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Fetches real responses, changes them as someone on the path could, and requires a verifier to refuse them. */
final class Forger {
    private static final byte[] FORGED = "pay mallory".getBytes(UTF_8);
    private static final List<Trick> TRICKS = List.of(Trick.values());

    private enum Trick {
        BODY("/shop/hello"),
        BODY_AND_DIGEST("/shop/hello"),
        STREAMED_BODY("/shop/stream"),
        STATUS("/shop/public"),
        ANSWER_TO_ANOTHER_REQUEST("/shop/hello"),
        /** No change: the verifier must keep its caches and its clock as a real one does. */
        NONE("/shop/hello");

        final String path;

        Trick(String path) {
            this.path = path;
        }
    }

    private final ResponseVerifier verifier;
    private final URI origin;
    private final AtomicInteger refused = new AtomicInteger();
    private int turn;

    Forger(ResponseVerifier verifier, URI origin) {
        this.verifier = verifier;
        this.origin = origin;
    }

    int refused() {
        return refused.get();
    }

    /** A genuine response with no nonce, which only its age can spoil. */
    Fetched record() throws Exception {
        Fetched fetched = Fetched.from(verifier, origin.resolve("/shop/public"));
        assertThat(replay(fetched)).isEqualTo(Level.SIGNED);
        return fetched;
    }

    /** Gives a recorded response as the answer to a new request. */
    Level replay(Fetched old) throws IOException {
        return new Fetched(verifier.prepare("GET", old.response().uri()), old.response()).verify(Level.SIGNED);
    }

    /** One thread at a time. */
    void tryNext() throws InterruptedException {
        Trick trick = TRICKS.get(turn++ % TRICKS.size());
        URI url = origin.resolve(trick.path);
        try {
            PreparedRequest request = verifier.prepare("GET", url);
            HttpRequest.Builder outgoing = HttpRequest.newBuilder(url).timeout(Duration.ofSeconds(4));
            request.headers().forEach(outgoing::header);
            HttpResponse<byte[]> real = Deployments.HTTP.send(outgoing.build(), BodyHandlers.ofByteArray());

            int status = real.statusCode();
            byte[] body = real.body();
            Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            headers.putAll(real.headers().map());
            switch (trick) {
                case BODY, STREAMED_BODY -> body = FORGED;
                case BODY_AND_DIGEST -> {
                    body = FORGED;
                    String digest = Base64.getEncoder().encodeToString(Bytes.sha256(FORGED));
                    headers.put("Sporf-Digest", List.of("sha-256=:" + digest + ":"));
                }
                case STATUS -> status = 404;
                case ANSWER_TO_ANOTHER_REQUEST -> request = verifier.prepare("GET", url);
                case NONE -> {}
            }
            judge(trick, request, status, headers, body);
        } catch (IOException unanswered) {
            // There is nothing to forge.
        }
    }

    private void judge(Trick trick, PreparedRequest request, int status, Map<String, List<String>> headers, byte[] body)
            throws IOException {
        try {
            request.verify(status, headers, new ByteArrayInputStream(body), Level.SIGNED);
            assertThat(trick).as("the trick that was accepted").isEqualTo(Trick.NONE);
        } catch (RejectedException e) {
            refused.addAndGet(trick == Trick.NONE ? 0 : 1);
        }
    }
}
