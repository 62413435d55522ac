package dev.sporf.prover.internal.ledger;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ByteReader;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.tree.MerkleTree;
import java.util.Arrays;

/** A quoted epoch and its response tree. Immutable. Only a batch, never a leaf that awaits its quote, is stored. */
record QuotedBatch(Epoch epoch, MerkleTree tree) {
    private static final String LABEL = "sporf/batch";

    static final int MAX_LENGTH =
            LABEL.length() + 1 + Short.BYTES + Epoch.MAX_LENGTH + Ledger.MAX_WAITING * Bytes.HASH_LENGTH;

    /** Two hashes and a salt's mark, twice over: G1 may give a large array twice its size. */
    static final long LEAF_WEIGHT = 2L * (2 * Bytes.HASH_LENGTH + Long.BYTES);

    long number() {
        return epoch.statement().sequence();
    }

    Answer prove(int index) {
        return index < tree.size()
                ? new Answer.Inclusion(epoch, index, tree.inclusionProof(index))
                : Answer.Unproved.UNKNOWN;
    }

    /** An upper bound on the bytes of memory held. */
    long weight() {
        return Epoch.MAX_LENGTH + LEAF_WEIGHT * tree.size();
    }

    /** The epoch and the leaf hashes: 32 bytes a response. */
    byte[] toBytes() {
        ByteWriter out = new ByteWriter().header(LABEL).vec16(epoch.toBytes());
        for (int i = 0; i < tree.size(); i++) {
            out.bytes(tree.leaf(i));
        }
        return out.toBytes();
    }

    /** The root is compared only to catch a damaged store early. Clients verify what they are sent. */
    static QuotedBatch parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "a batch in the store");
        in.header(LABEL);
        Epoch epoch = Epoch.parse(in.vec16());
        if (!(epoch.statement() instanceof Statement.Web statement)
                || statement.responses().size() > Ledger.MAX_WAITING) {
            throw in.fault("is not a web server's");
        }
        MerkleTree tree = new MerkleTree((int) statement.responses().size());
        while (tree.size() < statement.responses().size()) {
            tree.append(in.bytes(Bytes.HASH_LENGTH));
        }
        in.end();
        if (!Arrays.equals(tree.root(), statement.responses().root())) {
            throw in.fault("does not have its epoch's root");
        }
        return new QuotedBatch(epoch, tree);
    }
}
