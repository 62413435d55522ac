package dev.sporf.attest.internal.stream;

import dev.sporf.attest.internal.wire.Bytes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9162 tree that keeps only the roots of its perfect subtrees, one for each bit of its size that is set.
 * Immutable, and a larger tree shares what it can with the one that it grew from, so an old one is cheap to keep.
 */
public final class Frontier {
    public static final Frontier EMPTY = new Frontier(0, Bytes.sha256(), null);

    private static final byte[] NODE = {1};

    private final long size;
    private final byte[] last;
    private final @Nullable Frontier rest;

    private Frontier(long size, byte[] last, @Nullable Frontier rest) {
        this.size = size;
        this.last = last;
        this.rest = rest;
    }

    public long size() {
        return size;
    }

    public Frontier append(byte[] leaf) {
        return append(leaf, 1);
    }

    /** Appends a perfect subtree. Its number of leaves is a power of two that divides this tree's size. */
    public Frontier append(byte[] root, long leaves) {
        Frontier left = this;
        byte[] joined = root;
        for (long bit = leaves; (size & bit) != 0; bit <<= 1) {
            joined = Bytes.sha256(NODE, left.last, joined);
            left = Objects.requireNonNull(left.rest);
        }
        return new Frontier(size + leaves, joined, left);
    }

    public byte[] root() {
        byte[] root = last;
        for (Frontier left = rest; left != null && left.size > 0; left = left.rest) {
            root = Bytes.sha256(NODE, left.last, root);
        }
        return root;
    }

    /** The roots of the perfect subtrees, from left to right. */
    public byte[] subtrees() {
        byte[] roots = new byte[Long.bitCount(size) * Bytes.HASH_LENGTH];
        int at = roots.length;
        for (Frontier left = this; left != null && left.size > 0; left = left.rest) {
            at -= Bytes.HASH_LENGTH;
            System.arraycopy(left.last, 0, roots, at, Bytes.HASH_LENGTH);
        }
        return roots;
    }
}
