package dev.sporf.internal.hash;

import static dev.sporf.internal.hash.Sha256.BYTES;

import java.util.Arrays;
import java.util.Objects;

/**
 * A {@link FlatTree} as it was at one size. It hashes the tree's incomplete right edge once, so
 * that a proof is only copying. Immutable, even while its tree goes on growing.
 */
public final class TreeVersion {
    private final byte[] nodes;
    private final int size;
    private final int height;

    /** For each level up to the root's, the hash of the subtree that holds the last leaf. */
    private final byte[] edge;

    TreeVersion(byte[] nodes, int size) {
        this.nodes = nodes;
        this.size = size;
        int last = size - 1;
        height = Integer.SIZE - Integer.numberOfLeadingZeros(last);
        edge = new byte[(height + 1) * BYTES];
        int complete = Integer.numberOfTrailingZeros(size);
        NodeHasher hasher = new NodeHasher();
        for (int level = 0; level <= height; level++) {
            int at = level * BYTES;
            if (level <= complete) {
                Sha256.copy(nodes, FlatTree.offset(level, last >>> level), edge, at);
            } else if ((last >>> (level - 1) & 1) == 1) {
                hasher.parent(
                        nodes, FlatTree.offset(level - 1, (last >>> (level - 1)) - 1), edge, at - BYTES, edge, at);
            } else {
                Sha256.copy(edge, at - BYTES, edge, at);
            }
        }
    }

    /** The number of leaves, at least one. */
    public int size() {
        return size;
    }

    /** The root hash. */
    public byte[] root() {
        return Arrays.copyOfRange(edge, height * BYTES, edge.length);
    }

    /** The path of RFC 9162 section 2.1.3.1. */
    public byte[] inclusionProof(int index) {
        Objects.checkIndex(index, size);
        byte[] path = new byte[BYTES * ProofWalk.inclusionLength(size, index)];
        writeInclusionProof(index, path, 0);
        return path;
    }

    /** Writes {@link #inclusionProof} into a larger array. */
    public void writeInclusionProof(int index, byte[] out, int at) {
        writeSiblings(0, index, out, at);
    }

    /**
     * Turns the path of leaf {@code index - 1} into that of {@code index}, which shares all but two of
     * its hashes on average. Returns false, and writes nothing, where the right edge may give the two
     * paths different shapes.
     */
    public boolean advanceInclusionProof(int index, byte[] path, int at) {
        int levels = Integer.numberOfTrailingZeros(index) + 1;
        if (index < 1 || (index >>> levels) >= (size >>> levels)) {
            return false;
        }
        for (int level = 0; level < levels; level++) {
            Sha256.copy(nodes, FlatTree.offset(level, (index >>> level) ^ 1), path, at + level * BYTES);
        }
        return true;
    }

    /** The proof of RFC 9162 section 2.1.4.1, for {@code 0 < oldSize <= size}. */
    public byte[] consistencyProof(int oldSize) {
        if (oldSize < 1 || oldSize > size) {
            throw new IndexOutOfBoundsException("old size " + oldSize + " is not between 1 and " + size);
        }
        if (oldSize == size) {
            return new byte[0];
        }
        byte[] proof = new byte[BYTES * ProofWalk.consistencyLength(oldSize, size)];
        int level = Integer.numberOfTrailingZeros(oldSize);
        int index = (oldSize - 1) >>> level;
        if (index > 0) {
            Sha256.copy(nodes, FlatTree.offset(level, index), proof, 0);
        }
        writeSiblings(level, index, proof, index > 0 ? BYTES : 0);
        return proof;
    }

    private void writeSiblings(int level, int index, byte[] out, int at) {
        for (; level < height; level++, index >>>= 1) {
            int sibling = index ^ 1;
            int last = (size - 1) >>> level;
            if (sibling < last) {
                Sha256.copy(nodes, FlatTree.offset(level, sibling), out, at);
                at += BYTES;
            } else if (sibling == last) {
                Sha256.copy(edge, level * BYTES, out, at);
                at += BYTES;
            }
        }
    }
}
