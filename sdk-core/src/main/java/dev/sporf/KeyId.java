package dev.sporf;

import dev.sporf.internal.hash.Sha256;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Names a key: the first 16 bytes of the SHA-256 of its DER SubjectPublicKeyInfo. Immutable. */
public final class KeyId {
    static final int BYTES = 16;

    private final byte[] bytes;
    private final int hash;

    KeyId(byte[] source, int at) {
        bytes = Arrays.copyOfRange(source, at, at + BYTES);
        hash = Arrays.hashCode(bytes);
    }

    static KeyId ofPublicKey(byte[] subjectPublicKeyInfo) {
        return new KeyId(Sha256.hash(subjectPublicKeyInfo), 0);
    }

    /**
     * Reads an id as {@link #toString} writes it, in either case.
     *
     * @throws IllegalArgumentException if it is not 32 hex digits
     */
    public static KeyId fromHex(String hex) {
        if (hex.length() != 2 * BYTES) {
            throw new IllegalArgumentException("a key id has 32 hex digits, not " + hex.length());
        }
        return new KeyId(HexFormat.of().parseHex(hex), 0);
    }

    /** Returns a copy of the 16 bytes. */
    public byte[] toBytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyId id && Arrays.equals(bytes, id.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Returns the id in lower-case hex. */
    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
