package dev.sporf.prover.internal.files;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.tree.MerkleTree;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Leaves of static files. It only grows, so each epoch quotes a prefix of it, and a new leaf costs one hash however
 * many there are. Thread-safe.
 */
public final class FileTree {
    public static final int MAX_LEAVES = 1 << 20;

    private final MerkleTree tree = new MerkleTree();
    private final Map<ByteBuffer, Integer> indexByLeaf = new HashMap<>();

    /** Keeps the array. */
    public synchronized void append(byte[] leaf) {
        indexByLeaf.put(ByteBuffer.wrap(leaf), tree.append(leaf));
    }

    public synchronized int size() {
        return tree.size();
    }

    public synchronized boolean has(byte[] leaf) {
        return indexByLeaf.containsKey(ByteBuffer.wrap(leaf));
    }

    public synchronized TreeHead head() {
        return TreeHead.of(tree);
    }

    /** The leaves in a range of indexes, one after another. */
    public synchronized byte[] leaves(int from, int to) {
        ByteWriter out = new ByteWriter();
        for (int i = from; i < to; i++) {
            out.bytes(tree.leaf(i));
        }
        return out.toBytes();
    }

    /** Whether this is a web server's epoch that quotes a prefix of this tree. */
    public synchronized boolean isQuotedBy(Epoch epoch) {
        return epoch.statement() instanceof Statement.Web web
                && web.files().size() <= tree.size()
                && Arrays.equals(web.files().root(), tree.root(web.files().size()));
    }

    /** The proof of a leaf under an epoch that {@linkplain #isQuotedBy quotes this tree}; "not yet" for a later leaf. */
    public synchronized Answer prove(byte[] leaf, Epoch epoch) {
        Integer index = indexByLeaf.get(ByteBuffer.wrap(leaf));
        if (index == null) {
            return Unproved.UNKNOWN;
        }
        int quoted = ((Statement.Web) epoch.statement()).files().size();
        return index < quoted
                ? new Answer.Inclusion(epoch, index, tree.inclusionProof(index, quoted))
                : Unproved.NOT_YET;
    }
}
