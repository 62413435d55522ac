package dev.sporf.tree;

import static dev.sporf.internal.hash.Sha256.BYTES;

import dev.sporf.internal.hash.NodeHasher;
import dev.sporf.internal.hash.ProofWalk;
import java.util.Arrays;

/**
 * Checks the proofs of a {@link MerkleTree}, or of any other RFC 9162 tree over SHA-256. A proof is
 * its hashes, concatenated. Arguments may be hostile: a wrong range or length gives {@code false}.
 *
 * <p>A root does not fix its tree's size, so take both from the same signed statement. Thread-safe.
 */
public final class Proofs {
    private Proofs() {}

    /** Whether {@code path} shows {@code leafHash} at {@code index} in the tree of that root and size. */
    public static boolean includes(byte[] root, long size, long index, byte[] leafHash, byte[] path) {
        if (index < 0
                || index >= size
                || leafHash.length != BYTES
                || path.length != BYTES * ProofWalk.inclusionLength(size, index)) {
            return false;
        }
        byte[] node = leafHash.clone();
        ProofWalk.climb(new NodeHasher(), size, index, node, path, 0);
        return Arrays.equals(node, root);
    }

    /**
     * Whether {@code proof} shows that the old tree is a prefix of the new one. Equal trees have an
     * empty proof. An empty old tree is refused, since there is nothing to prove about it.
     */
    public static boolean consistent(byte[] oldRoot, long oldSize, byte[] newRoot, long newSize, byte[] proof) {
        if (oldSize <= 0 || oldSize > newSize || oldRoot.length != BYTES) {
            return false;
        }
        if (oldSize == newSize) {
            return proof.length == 0 && Arrays.equals(oldRoot, newRoot);
        }
        return proof.length == BYTES * ProofWalk.consistencyLength(oldSize, newSize)
                && ProofWalk.consistent(new NodeHasher(), oldSize, oldRoot, newSize, newRoot, proof, 0);
    }
}
