package dev.sporf.share.internal.origin;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.In;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * One line of the ledger.
 *
 * @param recovery whether this records a recipient's one request for a key, rather than a credit
 * @param bytes newly credited; zero for a recovery
 */
public record LedgerEntry(
        boolean recovery, byte[] objectId, KeyId provider, KeyId recipient, byte[] session, long bytes) {
    /** How a ledger starts. */
    public static final String MAGIC = "sporf-share-ledger";

    static final int BYTES = 93;

    static byte[] header() {
        return new ByteWriter().header(MAGIC).toBytes();
    }

    /**
     * Reads a ledger and returns the length of its whole entries. A last one that a crash cut short was
     * never answered, and is left out. Any other damage is an error, since a lost entry is a second credit.
     */
    public static long readAll(InputStream ledger, Consumer<LedgerEntry> entries) throws IOException {
        long length = header().length;
        In.versioned("ledger", MAGIC, ledger.readNBytes((int) length));
        for (byte[] bytes = ledger.readNBytes(BYTES); bytes.length == BYTES; bytes = ledger.readNBytes(BYTES)) {
            In in = new In("ledger entry at byte " + length, bytes);
            LedgerEntry entry = new LedgerEntry(
                    in.u8() == 2,
                    in.bytes(Secrets.BYTES),
                    in.keyId(),
                    in.keyId(),
                    in.bytes(Ack.SESSION_BYTES),
                    in.u64());
            in.require(Arrays.equals(entry.encode(), bytes), "its checksum is wrong");
            entries.accept(entry);
            length += BYTES;
        }
        return length;
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter()
                .u8(recovery ? 2 : 1)
                .bytes(objectId)
                .bytes(provider.toBytes())
                .bytes(recipient.toBytes())
                .bytes(session)
                .u64(bytes);
        CRC32C checksum = new CRC32C();
        checksum.update(out.toBytes());
        return out.bytes(
                        ByteBuffer.allocate(4).putInt((int) checksum.getValue()).array())
                .toBytes();
    }
}
