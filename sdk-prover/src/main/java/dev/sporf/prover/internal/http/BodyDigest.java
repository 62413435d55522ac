package dev.sporf.prover.internal.http;

import dev.sporf.attest.internal.wire.Bytes;
import java.security.MessageDigest;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The SHA-256 of a body without its content coding, taken in constant memory. Not thread-safe. */
public class BodyDigest {
    private final MessageDigest sha256 = Bytes.digest("SHA-256");

    /** Returns null for a coding that the JDK cannot undo. */
    public static @Nullable BodyDigest of(@Nullable String contentEncoding) {
        return switch (contentEncoding == null ? "" : contentEncoding.toLowerCase(Locale.ROOT)) {
            case "", "identity" -> new BodyDigest();
            case "gzip", "x-gzip" -> new InflatingDigest(true);
            case "deflate" -> new InflatingDigest(false);
            default -> null;
        };
    }

    /** Whether the bytes are hashed as they are. */
    public boolean isPlain() {
        return true;
    }

    public void update(byte[] bytes, int offset, int length) {
        sha256.update(bytes, offset, length);
    }

    /** Frees the digest and returns its value, or null if the body is not in the coding that it claims. */
    public byte @Nullable [] finish() {
        return sha256.digest();
    }
}
