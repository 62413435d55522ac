package dev.sporf.attest;

import dev.sporf.attest.internal.live.OpenStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A response from a {@link SporfClient}. Thread-safe, but an array body is not copied.
 *
 * @param <T> the body's type
 */
public final class VerifiedResponse<T> {
    @FunctionalInterface
    interface BodyBytes {
        byte[] read() throws IOException;
    }

    /**
     * @param wholeBody given if the proof is that of a GET from which this response was cut
     * @param stream given if the body has yet to be read. Whoever has this head must close it
     * @param redirects the proof of those that led here, which {@code proof} includes
     */
    record Head(
            URI uri,
            int status,
            ResponseProof proof,
            @Nullable BodyBytes wholeBody,
            @Nullable OpenStream stream,
            @Nullable ResponseProof redirects) {
        Head(URI uri, int status, ResponseProof proof, @Nullable BodyBytes wholeBody) {
            this(uri, status, proof, wholeBody, null, null);
        }

        Head after(@Nullable ResponseProof earlier) {
            return earlier == null ? this : new Head(uri, status, proof.after(earlier), wholeBody, stream, earlier);
        }

        void close() {
            if (stream != null) {
                stream.close();
            }
        }

        Optional<RejectedException> failure() {
            return proof.verdict().failure();
        }
    }

    private final Head head;
    private final T body;
    private final BodyBytes bytes;

    VerifiedResponse(Head head, T body, BodyBytes bytes) {
        this.head = head;
        this.body = body;
        this.bytes = Objects.requireNonNullElse(head.wholeBody(), bytes);
    }

    /** The URL that answered, after any redirects. */
    public URI uri() {
        return head.uri();
    }

    /** A server's error is proved like any other answer, so check the status as usual. */
    public int statusCode() {
        return head.status();
    }

    /** Only the lines that the proof covers: see {@link ResponseProof#headers}. */
    public HttpHeaders headers() {
        return head.proof().headers();
    }

    /** The other lines that arrived. Anyone on the path may have written them. */
    public HttpHeaders unverifiedHeaders() {
        return head.proof().unverifiedHeaders();
    }

    /** The body, without its content coding. */
    public T body() {
        return body;
    }

    /** See {@link ResponseProof#verdict}. */
    public Verdict verdict() {
        return head.proof().verdict();
    }

    /** See {@link ResponseProof#attested}. It waits for every redirect's proof too. */
    public CompletableFuture<Verdict> attested() {
        return head.proof().attested();
    }

    /**
     * See {@link ResponseProof#evidence(byte[])}. The file holds this exchange, and no redirect that led to it. For a
     * range or a head that a cache cut, it holds the whole response to a GET, whose body is fetched again.
     */
    public byte[] evidence() throws IOException {
        return evidence(Disclosure.DEFAULT);
    }

    /** As {@link #evidence()}, with the caller's choice of what to withhold. */
    public byte[] evidence(Disclosure disclosure) throws IOException {
        return head.proof().evidence(bytes.read(), disclosure);
    }
}
