package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.tree.MerkleTree;
import dev.sporf.tree.Proofs;

/** A tree as a statement commits to it. */
public record TreeHead(int size, byte[] root) {
    public static final TreeHead EMPTY = new TreeHead(0, Bytes.sha256());

    public static TreeHead of(MerkleTree tree) {
        return tree.size() == 0 ? EMPTY : new TreeHead(tree.size(), tree.root());
    }

    public boolean includes(byte[] leafHash, int index, byte[] path) {
        return Proofs.includes(root, size, index, leafHash, path);
    }

    static TreeHead read(ByteReader in) {
        return new TreeHead(in.u32(), in.bytes(Bytes.HASH_LENGTH));
    }

    void write(ByteWriter out) {
        out.u32(size).bytes(root);
    }
}
