package dev.sporf.prover.internal.ledger;

import dev.sporf.attest.internal.wire.ByteReader;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.internal.codec.ByteWriter;

/**
 * What a node tells its farm of its tree of static files.
 *
 * @param tree the tree's number within the run
 * @param leaves how many of its leaves are in the store, of which the epoch quotes the first
 */
record FileNotice(int tree, int leaves, Epoch epoch) {
    static final int MAX_LENGTH = 2 * Integer.BYTES + Short.BYTES + Epoch.MAX_LENGTH;

    byte[] toBytes() {
        return new ByteWriter().u32(tree).u32(leaves).vec16(epoch.toBytes()).toBytes();
    }

    static FileNotice parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "a notice of files in the store");
        FileNotice notice = new FileNotice(in.u32(), in.u32(), Epoch.parse(in.vec16()));
        in.end();
        return notice;
    }
}
