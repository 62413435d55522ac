package dev.sporf;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.internal.hash.Sha256;
import java.nio.ByteBuffer;

/** A validated context, and the layout of the heads that are signed in it. Immutable. */
final class Context {
    private static final byte[] LABEL = "sporf-head".getBytes(US_ASCII);
    private static final int MAX_BYTES = 255;

    private final String name;
    private final byte[] utf8;

    Context(String name) {
        this.name = name;
        utf8 = name.getBytes(UTF_8);
        if (utf8.length == 0 || utf8.length > MAX_BYTES) {
            throw new IllegalArgumentException("a context has 1 to 255 bytes of UTF-8, not " + utf8.length);
        }
        // Encoding turns a lone surrogate into '?', which would make two contexts one.
        if (!new String(utf8, UTF_8).equals(name)) {
            throw new IllegalArgumentException("a context must not contain an unpaired surrogate");
        }
    }

    boolean isReserved() {
        return name.startsWith("sporf/");
    }

    /** The bytes that a key signs. Heads of one tree sort by size. */
    byte[] head(Scheme scheme, KeyId keyId, byte[] treeId, int size, byte[] root) {
        int length = LABEL.length + 3 + KeyId.BYTES + utf8.length + treeId.length + Long.BYTES + Sha256.BYTES;
        return ByteBuffer.allocate(length)
                .put(LABEL)
                .put((byte) ParsedSignature.VERSION)
                .put((byte) scheme.code)
                .put(keyId.toBytes())
                .put((byte) utf8.length)
                .put(utf8)
                .put(treeId)
                .putLong(size)
                .put(root)
                .array();
    }

    @Override
    public String toString() {
        return name;
    }
}
