package dev.sporf.tree;

import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.hash.Sha256;
import dev.sporf.internal.hash.TreeVersion;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * An append-only RFC 9162 tree over SHA-256, of up to 2^24 leaves. A leaf takes 64 to 128 bytes of
 * memory and one hash to append. Proofs of the current size need no hashing; {@link Proofs} checks them.
 *
 * <p>{@link #append} must not run at the same time as any other method. A tree that has stopped
 * growing, and was safely published, may be read from any number of threads.
 */
public final class MerkleTree {
    private final FlatTree tree;

    /** Racing readers may each compute this; they get equal, immutable values. */
    private volatile @Nullable TreeVersion latest;

    /** Creates an empty tree. */
    public MerkleTree() {
        this(4);
    }

    /** Creates an empty tree that takes just 64 bytes a leaf if it grows to {@code expectedSize}. */
    public MerkleTree(int expectedSize) {
        tree = new FlatTree(Math.max(1, Math.min(expectedSize, FlatTree.MAX_SIZE)));
    }

    /** Returns SHA-256(0x00 || data), the hash of a leaf. */
    public static byte[] leafHash(byte[] data) {
        MessageDigest digest = Sha256.local();
        digest.update((byte) 0);
        return digest.digest(data);
    }

    /** Appends a {@linkplain #leafHash leaf hash} and returns its index. */
    public int append(byte[] leafHash) {
        return tree.append(leafHash);
    }

    /** Returns the number of leaves. */
    public int size() {
        return tree.size();
    }

    /** Returns the leaf hash at {@code index}. */
    public byte[] leaf(int index) {
        return tree.leaf(index);
    }

    /** Returns the root hash. That of an empty tree is the hash of no bytes. */
    public byte[] root() {
        return root(size());
    }

    /** Returns the root hash that the tree had with {@code size} leaves. */
    public byte[] root(int size) {
        return size == 0 ? Sha256.hash(new byte[0]) : version(size).root();
    }

    /** Returns the path from a leaf to the root: its hashes, concatenated, from the leaf upwards. */
    public byte[] inclusionProof(int index) {
        return inclusionProof(index, size());
    }

    /** Returns the path from a leaf to the root that the tree had with {@code size} leaves. */
    public byte[] inclusionProof(int index, int size) {
        return version(size).inclusionProof(index);
    }

    /** Returns the proof that the first {@code oldSize} leaves, at least one, are a prefix of this tree. */
    public byte[] consistencyProof(int oldSize) {
        return consistencyProof(oldSize, size());
    }

    /** Returns the proof between two sizes, for {@code 0 < oldSize <= newSize <= size()}. */
    public byte[] consistencyProof(int oldSize, int newSize) {
        return version(newSize).consistencyProof(oldSize);
    }

    private TreeVersion version(int size) {
        TreeVersion version = latest;
        if (version == null || version.size() != size) {
            version = tree.version(size);
            latest = version;
        }
        return version;
    }
}
