package dev.sporf.attest;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.concurrent.CompletableFuture;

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

    record Head(URI uri, int status, HttpHeaders headers, ResponseProof proof) {}

    private final Head head;
    private final T body;
    private final BodyBytes bytes;

    VerifiedResponse(Head head, T body, BodyBytes bytes) {
        this.head = head;
        this.body = body;
        this.bytes = bytes;
    }

    /** The URL that answered, after any redirects. */
    public URI uri() {
        return head.uri();
    }

    /** A server's error is proved like any other answer, so check the status as usual. */
    public int statusCode() {
        return head.status();
    }

    /**
     * All header fields. The proof covers only {@code Content-Type}, {@code Content-Range},
     * {@code Content-Disposition}, {@code Location}, {@code Refresh} and {@code Content-Security-Policy}.
     */
    public HttpHeaders headers() {
        return head.headers();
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

    /** See {@link ResponseProof#evidence}. The file holds this response, and no redirect that led to it. */
    public byte[] evidence() throws IOException {
        return head.proof().evidence(bytes.read());
    }
}
