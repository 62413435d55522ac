package dev.sporf.attest;

import static dev.sporf.attest.Cause.MALFORMED;
import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;

import dev.sporf.attest.internal.check.BoundResponse;
import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.check.EvidenceFile.Proved;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.SavedRequest;
import dev.sporf.attest.internal.check.SentRequest;
import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * A saved exchange that has passed its offline check: there is no other way to get one. The policy and the certificates
 * are judged at the attested time, so the check gives the same result years later. Immutable.
 */
public final class Evidence {
    private final EvidenceFile file;
    private final BoundResponse bound;
    private final Verdict verdict;

    private Evidence(EvidenceFile file, Proved proved) {
        this.file = file;
        this.bound = proved.bound();
        this.verdict = Verdict.of(Level.ATTESTED, proved.epoch(), proved.uncovered());
    }

    /**
     * Checks a file of at most 256 MiB, with no network and no clock.
     *
     * @throws RejectedException unless the response was {@link Level#ATTESTED} under the policy
     */
    public static Evidence verify(Path file, Policy policy) throws IOException {
        return verify(WholeFiles.read(file, EvidenceFile.MAX_MEBIBYTES), policy);
    }

    /** As {@link #verify(Path, Policy)}, from the file's bytes. */
    public static Evidence verify(byte[] json, Policy policy) throws RejectedException {
        try {
            EvidenceFile file = EvidenceFile.parse(json);
            return new Evidence(file, file.check(policy.file()));
        } catch (FormatException e) {
            throw new RejectedException(new Rejection(MALFORMED, String.valueOf(e.getMessage())));
        } catch (Rejection e) {
            throw new RejectedException(e);
        }
    }

    /** Always {@link Level#ATTESTED}, with the attested time. It lists what the file withholds as uncovered. */
    public Verdict verdict() {
        return verdict;
    }

    /** The request's method. */
    public String method() {
        return file.response().request().method();
    }

    /** The request's URL, with only the parts that the proof covers: for a static file, no query. */
    public URI uri() {
        SentRequest request = file.response().request();
        return URI.create(bound.isStatic() ? request.origin() + request.url().getRawPath() : file.url());
    }

    /** The request's fields that are proved and not withheld, by lower-case name. */
    public Map<String, String> requestHeaders() {
        return file.requestFields();
    }

    /**
     * A copy of as much of the request's body as the server read, which has no bytes if the request had none. Empty if
     * the verdict lists {@code request body} as uncovered.
     */
    public Optional<byte[]> requestBody() {
        if (verdict.uncovered().contains("request body")) {
            return Optional.empty();
        }
        SavedRequest request = file.request();
        return Optional.of(
                request == null || request.body() == null
                        ? new byte[0]
                        : request.body().clone());
    }

    /**
     * Checks a request's body that was too large for the file, in constant memory. If the server read only part of it,
     * as the verdict says, only that part is checked. The stream is not closed.
     *
     * @throws RejectedException if it is not the body that the server received, or the file cannot tell
     */
    public void verifyRequestBody(InputStream body) throws IOException {
        SavedRequest request = file.request();
        ReceivedBody received = bound.received();
        if (request == null || request.bodySalt() == null || received == null) {
            throw new RejectedException(new Rejection(PROOF_UNAVAILABLE, "the evidence proves no request body"));
        }
        BodyHash hash = new BodyHash(request.bodySalt());
        // One byte more shows a body that goes on past its proved end.
        long wanted = received.length() + (received.end() == ReceivedBody.End.WHOLE ? 1 : 0);
        byte[] piece;
        do {
            piece = body.readNBytes((int) Math.min(64 << 10, wanted - hash.length()));
            hash.update(ByteBuffer.wrap(piece));
        } while (piece.length > 0);
        try {
            SavedRequest.requireMatch(hash, received);
        } catch (Rejection e) {
            throw new RejectedException(e);
        }
    }

    /** The response's status. */
    public int statusCode() {
        return file.response().status();
    }

    /** The response's fields that are proved and not withheld, by lower-case name, each with its lines joined. */
    public Map<String, String> headers() {
        return file.coveredFields();
    }

    /** A copy of the response's body. For a stream it may be only a part, and then the verdict says so. */
    public byte[] body() {
        return file.body().clone();
    }
}
