package dev.sporf.prover.internal.signing;

import dev.sporf.tree.MerkleTree;
import org.jspecify.annotations.Nullable;

/** Leave to make one signature, with the key's place in its tree. */
public final class Lease {
    private final ResponseKey key;
    private final @Nullable Precomputed pair;
    private final int index;
    private final MerkleTree tree;

    Lease(ResponseKey key, @Nullable Precomputed pair, int index, MerkleTree tree) {
        this.key = key;
        this.pair = pair;
        this.index = index;
        this.tree = tree;
    }

    public String keyId() {
        return key.id();
    }

    public int index() {
        return index;
    }

    public byte[] path() {
        return tree.inclusionProof(index);
    }

    public byte[] sign(byte[] message) {
        return key.sign(message, pair);
    }
}
