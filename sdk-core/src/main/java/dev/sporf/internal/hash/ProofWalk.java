package dev.sporf.internal.hash;

import static dev.sporf.internal.hash.Sha256.BYTES;

import java.util.Arrays;

/**
 * The two verification algorithms of RFC 9162, over hashes that lie concatenated inside a larger
 * array. Callers check a proof's length against {@link #inclusionLength} or {@link
 * #consistencyLength} first, so nothing is hashed for a proof of the wrong shape.
 */
public final class ProofWalk {
    private ProofWalk() {}

    /** The number of hashes that prove a leaf, for {@code 0 <= index < size}. */
    public static int inclusionLength(long size, long index) {
        int fork = fork(size, index);
        return fork + Long.bitCount(index >>> fork);
    }

    /** The number of hashes that prove a prefix, for {@code 0 < oldSize < size}. */
    public static int consistencyLength(long oldSize, long size) {
        int level = Long.numberOfTrailingZeros(oldSize);
        int seed = Long.bitCount(oldSize) == 1 ? 0 : 1;
        return seed + inclusionLength(((size - 1) >>> level) + 1, (oldSize - 1) >>> level);
    }

    /** Replaces the leaf hash in {@code node} with the root that its path leads to (section 2.1.3.2). */
    public static void climb(NodeHasher hasher, long size, long index, byte[] node, byte[] path, int at) {
        int fork = fork(size, index);
        int length = inclusionLength(size, index);
        for (int step = 0; step < length; step++, at += BYTES) {
            if (step >= fork || (index >>> step & 1) == 1) {
                hasher.parent(path, at, node, 0, node, 0);
            } else {
                hasher.parent(node, 0, path, at, node, 0);
            }
        }
    }

    /** Whether a proof leads to both roots (section 2.1.4.2), for {@code 0 < oldSize < size}. */
    public static boolean consistent(
            NodeHasher hasher, long oldSize, byte[] oldRoot, long size, byte[] root, byte[] proof, int at) {
        // The walk starts at the old tree's last complete subtree. If that is the whole old tree,
        // the proof leaves it out.
        byte[] older = oldRoot.clone();
        if (Long.bitCount(oldSize) != 1) {
            System.arraycopy(proof, at, older, 0, BYTES);
            at += BYTES;
        }
        byte[] newer = older.clone();
        int level = Long.numberOfTrailingZeros(oldSize);
        long index = (oldSize - 1) >>> level;
        long width = ((size - 1) >>> level) + 1;
        int fork = fork(width, index);
        int length = inclusionLength(width, index);
        for (int step = 0; step < length; step++, at += BYTES) {
            if (step >= fork || (index >>> step & 1) == 1) {
                hasher.parent(proof, at, older, 0, older, 0);
                hasher.parent(proof, at, newer, 0, newer, 0);
            } else {
                hasher.parent(newer, 0, proof, at, newer, 0);
            }
        }
        return Arrays.equals(older, oldRoot) && Arrays.equals(newer, root);
    }

    /** The level at which a leaf's path joins the tree's right edge. Above it, all siblings are on the left. */
    static int fork(long size, long index) {
        return Long.SIZE - Long.numberOfLeadingZeros(index ^ (size - 1));
    }
}
