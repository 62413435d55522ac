package dev.sporf.attest.testing;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.wire.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;

/** Measurement logs for tests. */
public final class Logs {
    private static final byte[] DIGEST = Bytes.sha256();

    /** Every template, and paths that are awkward to print. */
    public static final List<LogEntry> AWKWARD = List.of(
            LogEntry.of(13, DIGEST, "/a"),
            withThirdField("ima-sig", "/grüße", "0302"),
            withThirdField("ima-sig", "/two\nlines", ""),
            withThirdField("ima-sig", "/old kernel cafe", ""),
            withThirdField("ima-buf", "kexec-cmdline", "726f"),
            LogEntry.of(9, DIGEST, "/ends\n"));

    private Logs() {}

    public static byte[] bytes(List<LogEntry> entries) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        entries.forEach(entry -> out.writeBytes(entry.toBytes()));
        return out.toByteArray();
    }

    private static LogEntry withThirdField(String template, String path, String hex) {
        byte[] third = HexFormat.of().parseHex(hex);
        byte[] two = LogEntry.of(10, DIGEST, path).data();
        byte[] data = LogEntry.littleEndian(two.length + 4 + third.length)
                .put(two)
                .putInt(third.length)
                .put(third)
                .array();
        return new LogEntry(10, Bank.SHA1.newDigest().digest(data), template, data, "sha256", DIGEST, path);
    }
}
