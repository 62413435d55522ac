package dev.sporf.prover;

import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.http.BodyDigest;
import dev.sporf.prover.internal.http.Caching;
import dev.sporf.prover.internal.http.Cors;
import dev.sporf.prover.internal.http.CoveredFields;
import dev.sporf.prover.internal.http.PublicAddress;
import dev.sporf.prover.internal.http.Warnings;
import dev.sporf.prover.internal.server.OpenProof;
import dev.sporf.prover.internal.server.RequestHints;
import dev.sporf.prover.internal.server.ResponseProver;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The proof of one response, from {@link Prover#begin} to the end of its body. The adapter holds the response back,
 * and then does one of three things:
 *
 * <ul>
 *   <li>It calls {@link #whole} with all of the body. The response is signed, so a client can check it at once.
 *   <li>It calls {@link #stream}, {@link #write} for each piece and {@link #end}. That takes constant memory, and a
 *       client can check the response one quote after its end.
 *   <li>It calls {@link #abandon}, which it may also do in the middle of a stream.
 * </ul>
 *
 * <p>The body is the bytes that the application wrote, with any {@code Content-Encoding} that it set. The rules for
 * codings, caches, CORS, HEAD, 206 and 304 are applied here. Where a response can have no proof, the cause is logged
 * once and the response is sent all the same: verifiers reject it, and other visitors notice nothing.
 *
 * <p>Not thread-safe, but it may pass from one thread to another.
 */
public final class PendingProof {
    private static final String UNCOVERABLE = "a URL has characters that a signature cannot cover, so it has no proof";
    private static final long UNLIMITED = Long.MAX_VALUE;

    private final ResponseProver prover;
    private final Warnings warnings;
    private final RequestHead request;
    private final PublicAddress.Host host;
    private final String publicPath;
    private final @Nullable String nonce;
    private final @Nullable String have;
    private final boolean isPreflight;
    private final Map<String, List<String>> replacedHeaders;
    private final @Nullable RequestBody requestBody;

    private boolean begun;
    private long limit = UNLIMITED;
    private long hashed;
    private @Nullable BodyDigest digest;
    private @Nullable OpenProof promised;

    /** The request's headers are read here, since the thread that ends the response may not touch them. */
    PendingProof(ResponseProver prover, Warnings warnings, PublicAddress address, RequestHead request, @Nullable PendingProof replaced) {
        this.prover = prover;
        this.warnings = warnings;
        this.request = request;
        this.host = address.host(request);
        this.publicPath = address.path(request.path());
        this.nonce = request.header(HeaderNames.NONCE);
        this.have = request.header(HeaderNames.HAVE);
        this.isPreflight = Cors.isPreflight(request);
        this.replacedHeaders = Cors.replacements(request);
        this.requestBody = replaced != null ? replaced.requestBody : RequestBody.ifAskedFor(request);
    }

    /** Where the adapter shows the request's body, or that it has none. Null unless the client asks for it to be covered. */
    public @Nullable RequestBody requestBody() {
        return requestBody;
    }

    /**
     * Request headers that the application must see with these lines in place of their own, by name in any case. With
     * no lines, the header is hidden. This is how it judges a CORS preflight without meeting Sporf's header names.
     */
    public Map<String, List<String>> replacedRequestHeaders() {
        return replacedHeaders;
    }

    /**
     * Proves a response whose body is the first {@code length} bytes of {@code body}, by adding headers to it. Touch
     * neither until the future completes, and then send both unchanged. It never waits for the TPM.
     *
     * @return whether the response has a proof
     * @throws IllegalStateException if this proof was used already
     */
    public CompletableFuture<Boolean> whole(ResponseHead head, byte[] body, int length) {
        Objects.checkFromIndexSize(0, length, body.length);
        return CompletableFuture.completedFuture(begin(head) && sign(head, body, length));
    }

    /**
     * Promises a proof for a response that leaves before its end is known, by adding headers to it. Send the head once
     * the future completes.
     *
     * @return whether the response will have a proof; if not, {@link #write} and {@link #end} do nothing
     * @throws IllegalStateException if this proof was used already
     */
    public CompletableFuture<Boolean> stream(ResponseHead head) {
        return hasNoBody(head)
                ? whole(head, new byte[0], 0)
                : CompletableFuture.completedFuture(begin(head) && promise(head));
    }

    /** Takes the next bytes of a stream. Those past a declared length are ignored, as the server does not send them. */
    public void write(byte[] bytes, int offset, int length) {
        int sent = (int) Math.max(0, Math.min(length, limit - hashed));
        if (digest != null && sent > 0) {
            digest.update(bytes, offset, sent);
            hashed += sent;
        }
    }

    /**
     * Ends a stream and makes its proof. Call it before the last bytes leave. A second call does nothing.
     *
     * @return false if the head vouched for other bytes, as when a static file changed on the way: drop the connection
     *     then, so that no cache keeps the response
     */
    public boolean end() {
        OpenProof open = promised;
        promised = null;
        byte[] sha256 = takeDigest();
        if (open == null) {
            return true;
        }
        if (sha256 == null || isCutShort()) {
            open.abandon();
            return true;
        }
        return open.finish(sha256);
    }

    /**
     * Gives up on a response that has broken off or leaves some other way, and counts it as unproved. Once the proof
     * is made or refused, this does nothing.
     */
    public void abandon() {
        takeDigest();
        if (promised != null) {
            promised.abandon();
            promised = null;
        } else if (!begun) {
            begun = true;
            prover.countUnproved();
        }
    }

    /**
     * Adds Sporf's names to the CORS headers of a response that allows some origin. {@link #whole} and {@link #stream}
     * do so themselves; call this for a head that leaves without either, or a page's preflight may fail.
     */
    public void extendCors(ResponseHead head) {
        Cors.extend(isPreflight, head);
    }

    /** Chooses how the body is hashed. Returns false if the response can have no proof. */
    private boolean begin(ResponseHead head) {
        if (begun) {
            throw new IllegalStateException("a proof is for one response, and this one was used already");
        }
        begun = true;
        int status = head.status();
        if (status < 200) {
            prover.countUnproved();
            return false;
        }
        extendCors(head);
        if (status == 304) {
            return false; // Its headers would replace the proof that the cache holds.
        }
        long declared = head.contentLength();
        limit = hasNoBody(head) ? 0 : declared < 0 ? UNLIMITED : declared;
        String coding = limit == 0 ? null : CoveredFields.value(head, "Content-Encoding");
        if (status == 206 && coding != null && !coding.equalsIgnoreCase("identity")) {
            // No proof covers the coding, so the range could pass for the same range of the plain body.
            return refuse("a 206 is a range of a compressed body, which has no proof");
        }
        digest = BodyDigest.of(coding);
        if (digest == null) {
            return refuse("the application uses a Content-Encoding other than gzip and deflate, which has no proof");
        }
        return true;
    }

    private boolean sign(ResponseHead head, byte[] body, int length) {
        byte[] sha256 = digestOfWhole(body, (int) Math.min(length, limit));
        if (sha256 == null || isCutShort()) {
            return refuse("a body does not match its Content-Encoding or Content-Length, so it has no proof");
        }
        try {
            put(prover.prove(exchange(head), sha256, hints(head)), head);
            return true;
        } catch (FormatException e) {
            return refuse(UNCOVERABLE);
        }
    }

    private boolean promise(ResponseHead head) {
        // A coded body's digest is not its file's, whatever its length.
        boolean mayBeFile = limit != UNLIMITED && head.lines("Content-Encoding").isEmpty();
        try {
            promised = prover.open(exchange(head), mayBeFile ? limit : -1, hints(head));
        } catch (FormatException e) {
            return refuse(UNCOVERABLE);
        }
        put(promised.headers(), head);
        return true;
    }

    private byte @Nullable [] digestOfWhole(byte[] body, int length) {
        byte[] known = digest != null && digest.isPlain() ? prover.fileDigest(publicPath, body, length) : null;
        if (known == null) {
            write(body, 0, length);
            return takeDigest();
        }
        digest = null;
        hashed = length;
        return known;
    }

    private byte @Nullable [] takeDigest() {
        BodyDigest taken = digest;
        digest = null;
        return taken == null ? null : taken.finish();
    }

    private boolean refuse(String reason) {
        takeDigest();
        warnings.once(reason, request.path());
        prover.countUnproved();
        return false;
    }

    private boolean isCutShort() {
        return limit != UNLIMITED && hashed < limit;
    }

    private boolean hasNoBody(ResponseHead head) {
        return request.method().equals("HEAD") || head.dropsBody();
    }

    private Exchange exchange(ResponseHead head) {
        return new Exchange(
                request.method(),
                host.scheme(),
                host.authority(),
                publicPath,
                request.query(),
                head.status(),
                CoveredFields.of(head));
    }

    private RequestHints hints(ResponseHead head) {
        boolean isPublic = request.method().equals("GET")
                && Caching.isPublic(CoveredFields.value(head, "Cache-Control"), CoveredFields.value(head, "Vary"));
        return new RequestHints(nonce, have, isPublic);
    }

    private static void put(Map<String, String> headers, ResponseHead head) {
        headers.forEach((name, value) -> {
            // These two are dictionaries, in which the application may have signatures of its own.
            if (name.equals(HeaderNames.SIGNATURE) || name.equals(HeaderNames.SIGNATURE_INPUT)) {
                head.add(name, value);
            } else {
                head.set(name, value);
            }
        });
    }
}
