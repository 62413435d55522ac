package dev.sporf.prover.internal.signing;

import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.tree.MerkleTree;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys that one epoch lists. Thread-safe. */
public final class KeyTree {
    private final List<ResponseKey> keys;
    private final MerkleTree tree = new MerkleTree();
    private final Function<KeyTree, @Nullable Lease> chooser;

    KeyTree(List<ResponseKey> keys, Function<KeyTree, @Nullable Lease> chooser) {
        this.keys = keys;
        this.chooser = chooser;
        keys.forEach(key -> tree.append(key.leaf()));
    }

    public TreeHead head() {
        return TreeHead.of(tree);
    }

    /** The public keys, in base64url. */
    public List<String> keyIds() {
        return keys.stream().map(ResponseKey::id).toList();
    }

    /** Leave to make one signature, or null if every key here is expired or used. */
    public @Nullable Lease lease() {
        return chooser.apply(this);
    }

    Lease leaseOf(int index, @Nullable Precomputed pair) {
        return new Lease(keys.get(index), pair, index, tree);
    }
}
