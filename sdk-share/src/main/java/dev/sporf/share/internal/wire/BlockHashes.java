package dev.sporf.share.internal.wire;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.hash.Sha256;
import dev.sporf.share.internal.crypto.BlockLock;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.tree.MerkleTree;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.security.MessageDigest;
import java.util.Arrays;

/** The hashes of all of an object's blocks, and their root. Immutable, if callers leave the array alone. */
public record BlockHashes(byte[] hashes) {
    /** Hashes the stored form that {@code file} holds. The manifest's root is not used. */
    public static BlockHashes of(Manifest manifest, SeekableByteChannel file) throws IOException {
        ByteWriter hashes = new ByteWriter();
        for (int index = 0; index < manifest.blocks(); index++) {
            MessageDigest leaf = startLeaf();
            Blocks.read(file, manifest, index, (piece, length) -> update(leaf, piece, length));
            hashes.bytes(leaf.digest());
        }
        return new BlockHashes(hashes.toBytes());
    }

    /** Accepts the hashes only if they are exactly those under the manifest's root. */
    public static BlockHashes verified(Manifest manifest, byte[] hashes) throws Failure {
        BlockHashes leaves = new BlockHashes(hashes);
        if (hashes.length != manifest.blocks() * Secrets.BYTES || !Arrays.equals(leaves.root(), manifest.root())) {
            throw Failure.Code.BAD_BLOCK.because("the list of block hashes does not match the signed root");
        }
        return leaves;
    }

    public byte[] root() {
        MerkleTree tree = new MerkleTree();
        for (int index = 0; index < hashes.length / Secrets.BYTES; index++) {
            tree.append(get(index));
        }
        return tree.root();
    }

    /** Whether the buffer's first bytes are the block at {@code index}. */
    public boolean matches(int index, byte[] buffer, int length) {
        MessageDigest leaf = startLeaf();
        update(leaf, buffer, length);
        return Arrays.equals(get(index), leaf.digest());
    }

    /** Starts a {@link MerkleTree#leafHash} of bytes that are not in one array of their own. */
    private static MessageDigest startLeaf() {
        MessageDigest leaf = Sha256.newDigest();
        leaf.update((byte) 0);
        return leaf;
    }

    private static void update(MessageDigest leaf, byte[] bytes, int length) {
        for (int at = 0; at < length; at += BlockLock.STEP_BYTES) {
            leaf.update(bytes, at, Math.min(BlockLock.STEP_BYTES, length - at));
        }
    }

    private byte[] get(int index) {
        return Arrays.copyOfRange(hashes, index * Secrets.BYTES, (index + 1) * Secrets.BYTES);
    }
}
