package dev.sporf.prover.internal.http;

import dev.sporf.prover.ResponseHead;
import org.jspecify.annotations.Nullable;

/**
 * The digest of a response's body as its client will see it: cut at the declared length, and without its content
 * coding. A body that falls short of that length, or is not in that coding, has none. Not thread-safe.
 */
public final class ResponseDigest {
    private static final long UNLIMITED = Long.MAX_VALUE;

    private long limit = UNLIMITED;
    private long hashed;
    /** Null before the beginning and after the end, when writes are ignored. */
    private @Nullable BodyDigest digest;

    /** Chooses how the body is hashed. Returns null, or else why no proof can cover it. */
    public @Nullable String begin(ResponseHead head, SentFields sent, boolean hasNoBody) {
        long declared = head.contentLength();
        limit = hasNoBody ? 0 : declared < 0 ? UNLIMITED : declared;
        String coding = limit == 0 ? null : sent.value("content-encoding");
        if (head.status() == 206 && coding != null && !coding.equalsIgnoreCase("identity")) {
            // No proof covers the coding, so the range could pass for the same range of the plain body.
            return "a 206 is a range of a compressed body, which has no proof";
        }
        digest = BodyDigest.of(coding);
        if (digest == null) {
            return "the application uses a Content-Encoding other than gzip and deflate, which has no proof";
        }
        return null;
    }

    /** Zero if the server sends no body, and -1 if the length is not known. */
    public long declaredLength() {
        return limit == UNLIMITED ? -1 : limit;
    }

    /** Whether the bytes are hashed as they are. */
    public boolean isPlain() {
        return digest != null && digest.isPlain();
    }

    /** How many of the next {@code length} bytes the server will send. */
    public int sentOf(int length) {
        return (int) Math.max(0, Math.min(length, limit - hashed));
    }

    public void write(byte[] bytes, int offset, int length) {
        int sent = sentOf(length);
        if (digest != null && sent > 0) {
            digest.update(bytes, offset, sent);
            hashed += sent;
        }
    }

    /** Returns the SHA-256, or null if the body has none or has ended already. */
    public byte @Nullable [] finish() {
        BodyDigest taken = digest;
        digest = null;
        byte[] sha256 = taken == null ? null : taken.finish();
        return isCutShort() ? null : sha256;
    }

    /** Takes the place of all writes and {@link #finish}, for a plain body whose SHA-256 is known. */
    public byte @Nullable [] finishAs(byte[] sha256, int length) {
        digest = null;
        hashed = length;
        return isCutShort() ? null : sha256;
    }

    /** Frees what undoing a coding takes. */
    public void discard() {
        finish();
    }

    private boolean isCutShort() {
        return limit != UNLIMITED && hashed < limit;
    }
}
