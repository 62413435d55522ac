package dev.sporf.share.internal.wire;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Fingerprint;
import dev.sporf.share.internal.crypto.Secrets;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A recipient's acknowledgment of all that a provider has sent it in one session. Signed, the last one
 * is that provider's proof of service.
 *
 * <p>An honest recipient lets a receipt leave the window only once its block has verified. So every
 * block that is counted either verified there, or can be checked by the origin from its receipt.
 *
 * @param receipts of the last blocks, as many as the manifest's window allows, oldest first
 */
public record Ack(
        byte[] objectId,
        KeyId provider,
        KeyId recipient,
        byte[] session,
        int blocks,
        long bytes,
        List<Receipt> receipts) {
    /** The length of a session's id. */
    public static final int SESSION_BYTES = 16;

    /** The {@link Fingerprint} of one locked block, and its key. */
    public record Receipt(int index, byte[] key, byte[] fingerprint) {
        /** Makes the receipt for a locked block, all of which must have arrived. */
        public static Receipt of(int index, byte[] locked, int length) {
            byte[] key = Secrets.random(Fingerprint.BYTES);
            Fingerprint fingerprint = new Fingerprint(key);
            fingerprint.update(locked, length);
            return new Receipt(index, key, fingerprint.finish());
        }

        /** Locks the true block again, and throws unless that is what the recipient got. */
        public void check(SeekableByteChannel file, Manifest manifest, byte[] blockKey) throws IOException {
            Fingerprint expected = new Fingerprint(key);
            Blocks.readLocked(file, manifest, index, blockKey, expected::update);
            if (!MessageDigest.isEqual(expected.finish(), fingerprint)) {
                throw Failure.Code.BAD_PROOF.because(
                        "the receipt is not for block " + index + " as this provider must lock it for this recipient");
            }
        }
    }

    /** The state of a session before its first block. It is never sent. */
    public static Ack start(Manifest manifest, KeyId provider, KeyId recipient, byte[] session) {
        return new Ack(manifest.id(), provider, recipient, session, 0, 0, List.of());
    }

    /** The acknowledgment that follows this one. */
    public Ack then(Receipt receipt, Manifest manifest) {
        List<Receipt> window =
                new ArrayList<>(receipts.subList(receipts.size() == manifest.window() ? 1 : 0, receipts.size()));
        window.add(receipt);
        long total = bytes + manifest.length(receipt.index);
        return new Ack(objectId, provider, recipient, session, blocks + 1, total, List.copyOf(window));
    }

    public Receipt newest() {
        return receipts.get(receipts.size() - 1);
    }

    /** Reads an acknowledgment, and checks that some download of this object could have led to it. */
    public static Ack parse(byte[] body, Manifest manifest) throws Failure {
        In in = In.versioned("acknowledgment", "", body);
        byte[] objectId = in.bytes(Secrets.BYTES);
        require(Arrays.equals(objectId, manifest.id()), "is for another object");
        KeyId provider = in.keyId();
        KeyId recipient = in.keyId();
        byte[] session = in.bytes(SESSION_BYTES);
        int blocks = in.u32();
        long bytes = in.u64();
        require(blocks >= 1 && blocks <= manifest.blocks(), "counts blocks that the object does not have");
        List<Receipt> receipts = new ArrayList<>();
        while (receipts.size() < Math.min(blocks, manifest.window())) {
            receipts.add(new Receipt(manifest.index(in), in.bytes(Fingerprint.BYTES), in.bytes(Fingerprint.BYTES)));
        }
        in.end();
        require(receipts.stream().map(Receipt::index).distinct().count() == receipts.size(), "repeats a block");
        long withShortBlock = manifest.offset(blocks - 1) + manifest.length(manifest.blocks() - 1);
        require(
                bytes == withShortBlock || (bytes == manifest.offset(blocks) && blocks < manifest.blocks()),
                "counts bytes that its blocks do not have");
        return new Ack(objectId, provider, recipient, session, blocks, bytes, List.copyOf(receipts));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter()
                .header("")
                .bytes(objectId)
                .bytes(provider.toBytes())
                .bytes(recipient.toBytes())
                .bytes(session)
                .u32(blocks)
                .u64(bytes);
        receipts.forEach(receipt -> out.u32(receipt.index).bytes(receipt.key).bytes(receipt.fingerprint));
        return out.toBytes();
    }

    private static void require(boolean condition, String otherwise) throws Failure {
        if (!condition) {
            throw Failure.Code.BAD_PROOF.because("the acknowledgment " + otherwise);
        }
    }
}
