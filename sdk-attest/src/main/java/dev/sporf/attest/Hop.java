package dev.sporf.attest;

import dev.sporf.attest.VerifiedResponse.BodyBytes;
import dev.sporf.attest.VerifiedResponse.Head;
import dev.sporf.attest.internal.agreement.KeyShare;
import dev.sporf.attest.internal.check.ByteRange;
import dev.sporf.attest.internal.check.Conditions;
import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.check.ReceivedResponse;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.exchange.SaltedHash;
import dev.sporf.attest.internal.live.BodyTap;
import dev.sporf.attest.internal.live.FrameInput;
import dev.sporf.attest.internal.live.HttpCall;
import dev.sporf.attest.internal.live.HttpCall.Limits;
import dev.sporf.attest.internal.live.OpenStream;
import dev.sporf.attest.internal.live.RecordedBody;
import dev.sporf.attest.internal.live.Slice;
import dev.sporf.attest.internal.live.StreamVerifier;
import dev.sporf.attest.internal.memory.Hold;
import dev.sporf.attest.internal.memory.Spool;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.HeaderNames;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Gets the verified answer to one request of a {@link SporfClient}, which a cache may make it ask for twice.
 *
 * @param takesStream whether the request asks for one
 * @param hasSent set once a request of this call may have reached a server
 */
record Hop(
        ResponseVerifier verifier,
        CookieJar jar,
        Level level,
        Limits limits,
        Sink sink,
        boolean takesStream,
        AtomicBoolean hasSent) {
    /** Takes a body. Each attempt opens it anew, and discards what an earlier one wrote. */
    @FunctionalInterface
    interface Sink {
        OutputStream open(int status) throws IOException;
    }

    /** Gives a rejection as a failed verdict. {@code upload} is the request's body, if it has one. */
    Head send(HttpRequest bare, @Nullable BodyTap upload) throws IOException, InterruptedException {
        HttpRequest request = jar.addTo(bare);
        Head head = commitAndSend(request, upload);
        if (upload == null && head.failure().filter(RejectedException::isCut).isPresent()) {
            head.close();
            head = cutAnew(request, head);
        }
        if (head.failure().isEmpty() || verifier.isReportOnly()) {
            try {
                jar.keep(request.uri(), head.proof());
            } catch (IOException | RuntimeException e) {
                head.close();
                throw e;
            }
        }
        return head;
    }

    private Head commitAndSend(HttpRequest request, @Nullable BodyTap upload) throws IOException, InterruptedException {
        byte[] secret = Bytes.random(SaltedHash.SECRET_LENGTH);
        RecordedBody body = upload == null ? RecordedBody.of(secret, new byte[0]) : upload.newRecord(secret);
        PreparedRequest prepared = verifier.prepare(
                request.method(),
                request.uri(),
                request.headers().map(),
                setByTheJdk(request),
                secret,
                body,
                takesStream);
        return attempt(request, upload == null ? null : upload.into(body), prepared);
    }

    private Set<String> setByTheJdk(HttpRequest request) {
        Set<String> names = new HashSet<>();
        jar.http().authenticator().ifPresent(unused -> names.add("authorization"));
        if (request.headers().firstValue("User-Agent").isEmpty()) {
            names.add("user-agent");
        }
        return names;
    }

    private Head attempt(HttpRequest request, @Nullable BodyPublisher body, PreparedRequest prepared)
            throws IOException, InterruptedException {
        HttpRequest.Builder outgoing = HttpRequest.newBuilder(request, (name, value) -> true);
        prepared.headers().forEach(outgoing::setHeader);
        if (body != null) {
            outgoing.method(request.method(), body);
        }
        if (request.headers().firstValue("Accept-Encoding").isEmpty()
                && request.headers().firstValue("Range").isEmpty()) {
            outgoing.header("Accept-Encoding", "gzip");
        }
        Head head;
        try (HttpCall call = call(outgoing, body);
                OutputStream out = sink.open(call.status())) {
            head = receive(request.uri(), call, prepared, out);
        } catch (InterruptedIOException e) {
            if (Thread.interrupted()) {
                throw new InterruptedException(e.getMessage());
            }
            throw e;
        }
        Optional<PreparedRequest> repeat =
                head.failure().filter(failure -> !failure.isCut()).flatMap(prepared::repeatAfter);
        if (repeat.isEmpty()) {
            return head;
        }
        head.close();
        return attempt(request, body, repeat.get());
    }

    /** Returns when the headers have arrived, and so once the record of an upload is about to be let go. */
    private HttpCall call(HttpRequest.Builder request, @Nullable BodyPublisher body)
            throws IOException, InterruptedException {
        long recorded = body == null ? 0 : RecordedBody.memoryFor(body.contentLength());
        try (Hold unused = new Hold().require(recorded, "the upload", limits.timeout())) {
            boolean hadSent = hasSent.getAndSet(true);
            try {
                return HttpCall.send(jar.http(), request, limits);
            } catch (ConnectException | HttpConnectTimeoutException | SSLHandshakeException e) {
                hasSent.set(hadSent);
                throw e;
            }
        }
    }

    private Head receive(URI uri, HttpCall call, PreparedRequest prepared, OutputStream out) throws IOException {
        boolean isFramed = call.headers().firstValue(HeaderNames.STREAM).isPresent();
        // A report-only client must not hold back the endless response of a server that has no Sporf yet.
        boolean isBare = call.headers().firstValue(HeaderNames.PROOF).isEmpty();
        KeyShare share = prepared.streamShare();
        boolean streams = share != null && (isFramed || isBare);
        ResponseProof proof =
                prepared.judge(call.status(), call.headers().map(), streams ? none -> {} : call::copyBody, out, level);
        OpenStream stream = null;
        if (share != null && streams) {
            StreamVerifier frames = null;
            try {
                frames = proof.streamVerifier(verifier.live(), share);
            } catch (Rejection e) {
                proof = proof.failing(e);
            }
            if (frames != null || verifier.isReportOnly()) {
                FrameInput input = call.detachBody(isFramed, verifier.live());
                stream = new OpenStream(input, frames, level == Level.ATTESTED, verifier.isReportOnly(), limits);
            }
        }
        if (call.wasDecoded() || proof.verdict().failure().isPresent()) {
            proof = proof.withArrived(ReceivedResponse.byName(call.headers().map()));
        }
        return new Head(uri, call.status(), proof, null, stream, null);
    }

    /** "Answers that a cache cut" in docs/formats/responses.md: verifies the whole, and cuts that. */
    private Head cutAnew(HttpRequest request, Head cut) throws IOException, InterruptedException {
        boolean isHead = request.method().equals("HEAD");
        Conditions conditions =
                Conditions.of(ReceivedResponse.byName(request.headers().map()));
        ByteRange range = isHead || conditions.range() == null
                ? null
                : ByteRange.parse(conditions.range()).orElse(null);
        // Not proved, and needed only to place a range that counts from the end.
        long claimedTotal = ByteRange.totalOf(
                cut.proof().headers().firstValue("Content-Range").orElse(""));
        HttpRequest get = HttpRequest.newBuilder(request, (name, value) -> !name.matches("(?i)(if-)?range"))
                .GET()
                .build();

        AtomicLong length = new AtomicLong();
        Sink slicing = status -> {
            if (range != null && status == 200) {
                return new Slice(
                        sink.open(status), range.startIn(claimedTotal), range.last(), limits.maxBytes(), length);
            }
            return new Slice(sink.open(status), isHead ? Long.MAX_VALUE : 0, Long.MAX_VALUE, limits.maxBytes(), length);
        };
        Limits anyLength = new Limits(limits.timeout(), limits.perPause(), Long.MAX_VALUE);
        Head whole = new Hop(verifier, jar, level, anyLength, slicing, false, hasSent).commitAndSend(get, null);
        long total = length.get();
        if (isHead && whole.status() != 304) {
            ResponseProof proof = whole.proof().withLine("content-length", Long.toString(total));
            return new Head(whole.uri(), whole.status(), proof, refetch(get));
        }
        if (range == null || whole.status() != 200) {
            return whole;
        }
        ResponseProof proof = whole.proof().withLine("content-range", range.contentRange(total));
        UnaryOperator<String> covered =
                name -> String.join(", ", proof.headers().allValues(name));
        if (whole.failure().isEmpty() && conditions.isUndecided(covered)) {
            // The caller would join the range to bytes that may be of another version.
            return commitAndSend(get, null);
        }
        int status = range.startIn(total) < total ? 206 : 416;
        try {
            Rejection.require(
                    range.startIn(total) == range.startIn(claimedTotal),
                    Cause.BAD_SIGNATURE,
                    "the Content-Range that a cache gave has another length than the whole response");
            conditions.check("GET", status, covered);
            return new Head(whole.uri(), status, proof, refetch(get));
        } catch (Rejection e) {
            return new Head(whole.uri(), status, whole.failure().isPresent() ? proof : proof.failing(e), null);
        }
    }

    /** The whole body, which evidence needs and few callers want. It is checked against the proof in hand. */
    private BodyBytes refetch(HttpRequest get) {
        return () -> {
            Limits ofEvidence = new Limits(limits.timeout(), limits.perPause(), EvidenceFile.MAX_BODY_BYTES);
            try (HttpCall call = HttpCall.send(jar.http(), HttpRequest.newBuilder(get, (n, v) -> true), ofEvidence);
                    Spool body = new Spool()) {
                call.copyBody(body.restart());
                return body.toBytes();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while gathering the evidence");
            }
        };
    }
}
