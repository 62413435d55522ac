package dev.sporf.attest.internal.exchange;

import dev.sporf.attest.internal.wire.Bytes;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;

/** The salted hash of a request's body, in constant memory. Not thread-safe. */
public final class BodyHash {
    public static final int BLOCK_BYTES = 1 << 20;

    private static final byte[] LABEL = SaltedHash.label("sporf/body");

    private final MessageDigest blocks = Bytes.digest("SHA-256");
    private final MessageDigest block = Bytes.digest("SHA-256");
    private long length;

    /** {@code salt} is what {@link #salt} gives. */
    public BodyHash(byte[] salt) {
        blocks.update(LABEL);
        blocks.update(salt);
    }

    public static byte[] salt(byte[] secret) {
        return SaltedHash.salt(secret, "@body");
    }

    /** The hash of a body whose blocks have these SHA-256 digests. */
    public static byte[] ofBlocks(byte[] salt, List<byte[]> digests) {
        BodyHash hash = new BodyHash(salt);
        digests.forEach(hash.blocks::update);
        return hash.soFar();
    }

    /** Leaves the buffer's position as it is. */
    public void update(ByteBuffer bytes) {
        for (int at = bytes.position(); at < bytes.limit(); ) {
            int count = (int) Math.min(bytes.limit() - at, BLOCK_BYTES - length % BLOCK_BYTES);
            block.update(bytes.slice(at, count));
            at += count;
            length += count;
            if (length % BLOCK_BYTES == 0) {
                blocks.update(block.digest());
            }
        }
    }

    public long length() {
        return length;
    }

    /** The hash of the bytes so far. More may follow. */
    public byte[] soFar() {
        MessageDigest all = copy(blocks);
        return length % BLOCK_BYTES == 0 ? all.digest() : all.digest(copy(block).digest());
    }

    private static MessageDigest copy(MessageDigest digest) {
        try {
            return (MessageDigest) digest.clone();
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException("this JVM's SHA-256 cannot be copied", e);
        }
    }
}
