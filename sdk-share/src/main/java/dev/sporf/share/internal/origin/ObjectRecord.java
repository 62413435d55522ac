package dev.sporf.share.internal.origin;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.In;
import dev.sporf.share.internal.wire.Manifest;
import java.util.Arrays;

/**
 * What an origin knows of one version of an object. One with a secret is kept on disk, so that copies
 * and proofs stay good across a restart.
 *
 * @param secret the content key in modes with C, the root of the providers' secrets with P, otherwise unused
 * @param stamp of the file when it was read
 */
public record ObjectRecord(Manifest manifest, byte[] secret, String stamp, BlockHashes leaves) {
    /** How the file starts. */
    public static final String MAGIC = "sporf-share-object";

    public static ObjectRecord parse(byte[] bytes) throws Failure {
        In in = In.versioned("object record", MAGIC, bytes);
        Manifest manifest = Manifest.parse(in.vec16());
        ObjectRecord record = new ObjectRecord(
                manifest,
                in.bytes(Secrets.BYTES),
                in.text(),
                BlockHashes.verified(manifest, in.bytes(manifest.blocks() * Secrets.BYTES)));
        in.require(Arrays.equals(in.bytes(Secrets.BYTES), record.check()), "its secret is damaged");
        return in.end(record);
    }

    byte[] encode() {
        return new ByteWriter()
                .header(MAGIC)
                .vec16(manifest.encode())
                .bytes(secret)
                .text(stamp)
                .bytes(leaves.hashes())
                .bytes(check())
                .toBytes();
    }

    private byte[] check() {
        return Secrets.derive(secret, "record", manifest.id());
    }
}
