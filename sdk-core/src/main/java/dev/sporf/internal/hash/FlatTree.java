package dev.sporf.internal.hash;

import static dev.sporf.internal.hash.Sha256.BYTES;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * The complete subtrees of an append-only tree, in one array, in order from left to right: leaves
 * in the even slots, and each parent between its children. A slot is written once, which is why a
 * {@link TreeVersion} can share the array. An append costs one node hash on average. Not thread-safe.
 */
public final class FlatTree {
    /** The most leaves in a tree, which then takes 1 GiB. */
    public static final int MAX_SIZE = 1 << 24;

    private final NodeHasher hasher = new NodeHasher();
    private byte[] nodes;
    private int size;

    /** Creates an empty tree with room for {@code expectedSize} leaves, at least one. */
    public FlatTree(int expectedSize) {
        nodes = new byte[offset(0, expectedSize)];
    }

    /** Appends a leaf hash and returns its index. */
    public int append(byte[] leafHash) {
        if (leafHash.length != BYTES) {
            throw new IllegalArgumentException("a leaf hash has 32 bytes, not " + leafHash.length);
        }
        append(1, unused -> leafHash, 0);
        return size - 1;
    }

    /**
     * Appends the hashes that start at {@code at} in {@code count} arrays. It hashes a level at a time,
     * so that no hash waits for the one before.
     */
    public void append(int count, IntFunction<byte[]> leaves, int at) {
        if (count > MAX_SIZE - size) {
            throw new IllegalStateException("a tree holds at most " + MAX_SIZE + " leaves");
        }
        int end = size + count;
        if (offset(0, end) > nodes.length) {
            nodes = Arrays.copyOf(nodes, offset(0, Math.max(end, Math.min(2 * size, MAX_SIZE))));
        }
        for (int i = 0; i < count; i++) {
            Sha256.copy(leaves.apply(i), at, nodes, offset(0, size + i));
        }
        for (int level = 1; size >>> level < end >>> level; level++) {
            for (int index = size >>> level; index < end >>> level; index++) {
                int left = offset(level - 1, 2 * index);
                int right = offset(level - 1, 2 * index + 1);
                hasher.parent(nodes, left, nodes, right, nodes, offset(level, index));
            }
        }
        size = end;
    }

    /** The number of leaves. */
    public int size() {
        return size;
    }

    /** The leaf hash at {@code index}. */
    public byte[] leaf(int index) {
        int at = offset(0, Objects.checkIndex(index, size));
        return Arrays.copyOfRange(nodes, at, at + BYTES);
    }

    /** The tree as it was with {@code leaves} leaves, at least one. Costs O(log n) hashes. */
    public TreeVersion version(int leaves) {
        if (leaves < 1 || leaves > size) {
            throw new IndexOutOfBoundsException("size " + leaves + " is not between 1 and " + size);
        }
        return new TreeVersion(nodes, leaves);
    }

    /** Where the {@code index}th subtree of 2^level leaves has its hash. */
    static int offset(int level, int index) {
        return ((index << (level + 1)) + (1 << level) - 1) * BYTES;
    }
}
