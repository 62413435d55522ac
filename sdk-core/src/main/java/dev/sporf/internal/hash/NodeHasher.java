package dev.sporf.internal.hash;

import java.security.MessageDigest;

/** Computes interior nodes, SHA-256(0x01 || left || right), in place. Not thread-safe. */
public class NodeHasher {
    private final MessageDigest digest = Sha256.newDigest();
    private final byte[] input = new byte[1 + 2 * Sha256.BYTES];

    /** Creates a hasher that remembers nothing. */
    public NodeHasher() {
        input[0] = 1;
    }

    /** Writes the parent of two hashes to {@code out}, which may overlap either of them. */
    public void parent(byte[] left, int leftAt, byte[] right, int rightAt, byte[] out, int outAt) {
        Sha256.copy(left, leftAt, input, 1);
        Sha256.copy(right, rightAt, input, 1 + Sha256.BYTES);
        digest.update(input);
        Sha256.finish(digest, out, outAt);
    }
}
