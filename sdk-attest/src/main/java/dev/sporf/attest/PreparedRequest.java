package dev.sporf.attest;

import dev.sporf.attest.internal.check.ReceivedResponse;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.SentRequest;
import dev.sporf.attest.internal.live.HeldTickets;
import dev.sporf.attest.internal.live.LiveVerifier;
import dev.sporf.attest.internal.live.LiveVerifier.Checked;
import dev.sporf.attest.internal.live.LiveVerifier.Screened;
import dev.sporf.attest.internal.wire.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One request and its nonce. It verifies one response only, so an answer cannot be replayed to it. Thread-safe. */
public final class PreparedRequest {
    /** Writes a body, without its content coding. */
    @FunctionalInterface
    interface BodyWriter {
        void writeTo(OutputStream out) throws IOException;
    }

    /** A response that has had the checks which need no follow-up proof. It gives a rejection as a failed verdict. */
    @FunctionalInterface
    interface Begun {
        ResponseProof reach(Level level) throws InterruptedIOException;
    }

    private final LiveVerifier live;
    private final SentRequest request;
    private final boolean reportOnly;
    private final boolean isRepeat;
    private final AtomicBoolean isUsed = new AtomicBoolean();

    PreparedRequest(LiveVerifier live, SentRequest request, boolean reportOnly, boolean isRepeat) {
        this.live = live;
        this.request = request;
        this.reportOnly = reportOnly;
        this.isRepeat = isRepeat;
    }

    /** The header fields to set on the request. */
    public Map<String, String> headers() {
        Map<String, String> headers = request.headers();
        if (isRepeat) {
            headers.put("Cache-Control", "no-cache");
            headers.put("Pragma", "no-cache");
        }
        return Collections.unmodifiableMap(headers);
    }

    /** Verifies a response that is in memory, to at least {@link Level#SIGNED}. See the other form. */
    public ResponseProof verify(int status, Map<String, List<String>> headers, byte[] body) throws IOException {
        return judge(status, headers, out -> out.write(body), OutputStream.nullOutputStream(), Level.SIGNED)
                .orThrow();
    }

    /**
     * Verifies the response, and waits until it has reached the level. One that has only a follow-up proof, such as a
     * static file, goes straight to {@link Level#ATTESTED}. Its age is judged by the moment of this call.
     *
     * @param headers the response's fields, with names in any case and one character for each byte
     * @param body without its content coding; it is read to its end in constant memory,
     *     unless the headers already fail, and is not closed
     * @throws RejectedException unless the response verifies or the verifier is report-only
     * @throws IllegalStateException if this request has verified a response before
     */
    public ResponseProof verify(int status, Map<String, List<String>> headers, InputStream body, Level level)
            throws IOException {
        return judge(status, headers, body::transferTo, OutputStream.nullOutputStream(), level)
                .orThrow();
    }

    /**
     * The request to send in place of this one, if a cache's old copy may have caused the failure. It bypasses caches.
     * Only a GET is repeated, and only once.
     */
    public Optional<PreparedRequest> repeatAfter(RejectedException failure) {
        return !isRepeat && request.method().equals("GET") && failure.isWorthRepeating()
                ? Optional.of(new PreparedRequest(
                        live, live.prepare("GET", request.url(), true).withRange(request.hasRange()), reportOnly, true))
                : Optional.empty();
    }

    String describe() {
        return request.method() + " " + request.origin() + request.url().getRawPath();
    }

    void admit() throws RejectedException {
        try {
            if (!reportOnly) {
                live.admit(request);
            }
        } catch (Rejection e) {
            throw new RejectedException(e);
        }
    }

    /** Copies the body while it verifies, and gives a rejection as a failed verdict. */
    ResponseProof judge(int status, Map<String, List<String>> headers, BodyWriter body, OutputStream copy, Level level)
            throws IOException {
        requireReachable(level);
        return begin(status, headers, body, copy, null).reach(level);
    }

    Begun begin(
            int status,
            Map<String, List<String>> headers,
            BodyWriter body,
            OutputStream copy,
            @Nullable HeldTickets batch)
            throws IOException {
        if (isUsed.getAndSet(true)) {
            throw new IllegalStateException("a prepared request verifies one response; prepare another");
        }
        Screened screened;
        try {
            screened = live.screen(ReceivedResponse.of(request, status, headers), batch);
        } catch (Rejection e) {
            if (reportOnly) {
                // Its caller gets the body whatever the verdict.
                body.writeTo(copy);
            }
            return failed(e);
        }
        MessageDigest sha256 = Bytes.digest("SHA-256");
        body.writeTo(new DigestOutputStream(copy, sha256));
        try {
            Checked checked = live.check(screened, sha256.digest());
            return level -> reach(level, checked);
        } catch (Rejection e) {
            return failed(e);
        }
    }

    private Begun failed(Rejection rejection) {
        return level -> unlessInterrupted(ResponseProof.failed(rejection, reportOnly));
    }

    private ResponseProof reach(Level level, Checked checked) throws InterruptedIOException {
        try {
            return unlessInterrupted(ResponseProof.reaching(level, checked, reportOnly));
        } catch (Rejection e) {
            return unlessInterrupted(ResponseProof.failed(e, reportOnly));
        }
    }

    private static ResponseProof unlessInterrupted(ResponseProof proof) throws InterruptedIOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("interrupted while verifying the response");
        }
        return proof;
    }

    static void requireReachable(Level level) {
        if (level != Level.SIGNED && level != Level.ATTESTED) {
            throw new IllegalArgumentException("the level to reach must be SIGNED or ATTESTED");
        }
    }
}
