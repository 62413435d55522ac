package dev.sporf.prover;

import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.RequestFields;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.http.Caching;
import dev.sporf.prover.internal.http.CheckedRequest;
import dev.sporf.prover.internal.http.Cors;
import dev.sporf.prover.internal.http.ResponseDigest;
import dev.sporf.prover.internal.http.SentFields;
import dev.sporf.prover.internal.http.StreamFields;
import dev.sporf.prover.internal.http.Warnings;
import dev.sporf.prover.internal.node.Admitted;
import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.server.OpenProof;
import dev.sporf.prover.internal.server.RequestHints;
import dev.sporf.prover.internal.server.ResponseProver;
import dev.sporf.prover.internal.server.StreamHead;
import dev.sporf.prover.internal.server.WebSettings;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The proof of one response, from {@link Prover#begin} to the end of its body. The adapter calls the
 * application unless there is a {@link #refusal}, holds the response back, and then does one of four things:
 *
 * <ul>
 *   <li>It calls {@link #whole} with all of the body. The response is signed, so a client can check it at once.
 *   <li>It calls {@link #frames}, for a response that leaves before its end is known. If the client asked for them,
 *       it can check each piece as it arrives.
 *   <li>Failing that, it calls {@link #stream}, {@link #write} for each piece and {@link #end}. That takes constant memory, and a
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
    /** Those in which the application may have lines of its own. */
    private static final Set<String> SHARED_FIELDS =
            Set.of(HeaderNames.SIGNATURE, HeaderNames.SIGNATURE_INPUT, FieldGroup.COOKIES.header());

    private final ResponseProver prover;
    private final Warnings warnings;
    private final RequestHead request;
    private final ProvedRequest facts;
    private final CheckedRequest checked;
    private final @Nullable EndpointReply refusal;
    private final boolean isPreflight;
    private final Map<String, List<String>> replacedHeaders;
    private final @Nullable RequestBody requestBody;
    private final ResponseDigest responseDigest = new ResponseDigest();

    private boolean bodyShown;
    /** The value of {@code Sporf-Received} when the head was proved. */
    private @Nullable String received;

    private boolean begun;
    private @Nullable OpenProof promised;

    /** The request's headers are read here, since the thread that ends the response may not touch them. */
    PendingProof(
            ResponseProver prover,
            Warnings warnings,
            WebSettings settings,
            RequestHead request,
            @Nullable PendingProof replaced) {
        this.prover = prover;
        this.warnings = warnings;
        this.request = request;
        this.checked = replaced != null ? replaced.checked : CheckedRequest.of(request);
        this.refusal = checked.refusal(request);
        this.isPreflight = Cors.isPreflight(request);
        this.replacedHeaders = Cors.replacements(request);
        byte[] secret = checked.bodySecret();
        this.requestBody =
                replaced != null ? replaced.requestBody : secret == null ? null : new RequestBody(secret, request);
        this.facts = new ProvedRequest(request, checked.commitment(), requestBody != null, settings);
        this.bodyShown = replaced != null && replaced.bodyShown;
    }

    /**
     * Where the adapter must show the request's body, or that it has none. Null unless the client asks for it to be
     * covered. A response that leaves while the body is open is not signed, and is proved once the body has ended.
     */
    public @Nullable RequestBody requestBody() {
        bodyShown = true;
        return requestBody;
    }

    /**
     * For a server with blocking streams: the request's body as the application must read it. Close it before the
     * response is proved. This takes the place of {@link #requestBody}.
     */
    public InputStream watch(InputStream server) {
        RequestBody body = requestBody();
        return body == null ? server : body.watch(server);
    }

    /**
     * The 400 to send if the request's fields are not those that its client vouched for. Do not call the application
     * then, and prove this reply as you would its response. Clients reject any other response to such a request.
     */
    public Optional<Reply> refusal() {
        return refusal == null ? Optional.empty() : Optional.of(new Reply(Admitted.free(refusal)));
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
        SentFields sent = begin(head);
        if (sent == null || !isLate()) {
            return CompletableFuture.completedFuture(sent != null && sign(head, sent, body, length));
        }
        boolean willBeProved = promise(head, sent, length);
        write(body, 0, length);
        end();
        return CompletableFuture.completedFuture(willBeProved);
    }

    /**
     * Promises a proof for a response that leaves before its end is known, by adding headers to it. Send the head once
     * the future completes.
     *
     * @return whether the response will have a proof; if not, {@link #write} and {@link #end} do nothing
     * @throws IllegalStateException if this proof was used already
     */
    public CompletableFuture<Boolean> stream(ResponseHead head) {
        if (hasNoBody(head)) {
            return whole(head, new byte[0], 0);
        }
        SentFields sent = begin(head);
        return CompletableFuture.completedFuture(sent != null && promise(head, sent, 0));
    }

    /**
     * Whether the client asked for {@link #frames} and the type is plainly that of a stream, such as NDJSON. There is no
     * point in holding such a response back after a flush.
     */
    public boolean expectsFrames(ResponseHead head) {
        return mayFrame(head) && StreamFields.hasStreamType(head);
    }

    /**
     * Proves the head of a response that leaves before its end is known, by adding headers to it. Send the frames in
     * place of its body.
     *
     * @return empty if the client did not ask for frames or the response can have none: call {@link #stream} then
     * @throws IllegalStateException if this proof was used already
     */
    public Optional<Frames> frames(ResponseHead head) {
        checkUnused();
        if (!mayFrame(head)) {
            return Optional.empty();
        }
        received = requestBody == null || requestBody.received() == null ? null : requestBody.receivedSoFar();
        SentFields sent = SentFields.read(head);
        RequestHints hints = facts.streamHints(sent);
        StreamHead proved;
        try {
            proved = prover.proveStream(
                    facts.exchange(head, received, hints),
                    facts.covered(head, sent, 0),
                    Objects.requireNonNull(checked.streamKey()),
                    hints);
        } catch (FormatException e) {
            // A key of low order, or a head that can have no proof, which stream() then reports.
            return Optional.empty();
        }
        begun = true;
        Cors.extend(isPreflight, sent, head, true);
        put(proved.headers(), head);
        StreamFields.instructProxies(head);
        return Optional.of(new Frames(proved.tree(), StreamFields.isEventStream(head), requestBody, received));
    }

    private boolean mayFrame(ResponseHead head) {
        return checked.streamKey() != null
                && facts.hasNonce()
                && (requestBody == null || bodyShown)
                && !hasNoBody(head)
                && StreamFields.allowsFrames(head);
    }

    /** Takes the next bytes of a stream. Those past a declared length are ignored, as the server does not send them. */
    public void write(byte[] bytes, int offset, int length) {
        responseDigest.write(bytes, offset, length);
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
        byte[] sha256 = responseDigest.finish();
        if (open == null) {
            return true;
        }
        if (sha256 == null) {
            open.abandon();
            return true;
        }
        if (requestBody != null && isLate()) {
            requestBody.finishLate(open, sha256);
            return true;
        }
        return open.finish(sha256, received);
    }

    /**
     * Gives up on a response that has broken off or leaves some other way, and counts it as unproved. Once the proof
     * is made or refused, this does nothing.
     */
    public void abandon() {
        responseDigest.discard();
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
        Cors.extend(isPreflight, SentFields.read(head), head, false);
    }

    /** Reads the head, and chooses how the body is hashed. Returns null if the response can have no proof. */
    private @Nullable SentFields begin(ResponseHead head) {
        checkUnused();
        begun = true;
        if (head.status() < 200) {
            prover.countUnproved();
            return null;
        }
        if (requestBody != null && !bodyShown) {
            refuse("the adapter calls neither watch nor requestBody, so a request that needs them has no proof");
            return null;
        }
        received = requestBody == null ? null : requestBody.received();
        if (checked.refused() != null) {
            // Here and not in the refusal, so that no proof can vouch for a commitment that failed.
            head.set(HeaderNames.REFUSED, checked.refused());
        }
        SentFields sent = SentFields.read(head);
        boolean isProvable = isProvable(head);
        Cors.extend(isPreflight, sent, head, isProvable);
        if (!isProvable) {
            return null;
        }
        String obstacle = responseDigest.begin(head, sent, hasNoBody(head));
        if (obstacle != null) {
            refuse(obstacle);
            return null;
        }
        return sent;
    }

    /** A 304 that answers a cache's validators says nothing to the client, and would replace the proof that the cache holds. */
    private boolean isProvable(ResponseHead head) {
        return head.status() != 304 || checked.hasItsValidators() || !RequestFields.isRead(request.method());
    }

    private void checkUnused() {
        if (begun) {
            throw new IllegalStateException("a proof is for one response, and this one was used already");
        }
    }

    private boolean sign(ResponseHead head, SentFields sent, byte[] body, int length) {
        byte[] sha256 = digestOfWhole(body, responseDigest.sentOf(length));
        if (sha256 == null) {
            return refuse("a body does not match its Content-Encoding or Content-Length, so it has no proof");
        }
        try {
            RequestHints hints = facts.hints(head, sent, received);
            put(
                    prover.prove(
                            facts.exchange(head, received, hints), facts.covered(head, sent, length), sha256, hints),
                    head);
            return true;
        } catch (FormatException e) {
            return refuse(e.getMessage() + ", so the response has no proof");
        }
    }

    private boolean promise(ResponseHead head, SentFields sent, int written) {
        // A coded body's digest is not its file's, whatever its length.
        long fileLength = sent.has("content-encoding") ? -1 : responseDigest.declaredLength();
        try {
            RequestHints hints = facts.hints(head, sent, received);
            promised = prover.open(
                    facts.exchange(head, received, hints), facts.covered(head, sent, written), fileLength, hints);
        } catch (FormatException e) {
            return refuse(e.getMessage() + ", so the response has no proof");
        }
        put(promised.headers(), head);
        return true;
    }

    private byte @Nullable [] digestOfWhole(byte[] body, int length) {
        byte[] known = responseDigest.isPlain() ? prover.fileDigest(facts.publicPath(), body, length) : null;
        if (known != null) {
            return responseDigest.finishAs(known, length);
        }
        responseDigest.write(body, 0, length);
        return responseDigest.finish();
    }

    private boolean refuse(String reason) {
        responseDigest.discard();
        warnings.once(reason, request.path());
        prover.countUnproved();
        return false;
    }

    private boolean isLate() {
        return Exchange.LATE.equals(received);
    }

    private boolean hasNoBody(ResponseHead head) {
        return request.method().equals("HEAD") || head.dropsBody();
    }

    private static void put(Map<String, String> headers, ResponseHead head) {
        headers.forEach((name, value) -> {
            if (SHARED_FIELDS.contains(name)) {
                head.add(name, value);
            } else {
                head.set(name, value);
            }
        });
        if (head.status() == 304) {
            // A cache with the client's validators lays these fields over its copy, which it must then not serve again.
            Caching.forbidStoring(head);
        }
    }
}
