package dev.sporf.attest.internal.log;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.internal.tpm.Bank;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * One measurement. Only {@code data} is bound to the PCR; the algorithm, the digest and the path are read from it. For
 * a violation not even that is bound. The arrays are shared: nobody may change them.
 *
 * @param path for people: bytes that are not UTF-8 are replaced, and it may hold control characters
 */
public record LogEntry(
        int pcr, byte[] templateHash, String template, byte[] data, String algorithm, byte[] digest, String path) {
    public static final int TEMPLATE_HASH_LENGTH = 20;
    private static final byte[] VIOLATION = new byte[TEMPLATE_HASH_LENGTH];

    /** An ima-ng entry for a file with this SHA-256 digest. */
    public static LogEntry of(int pcr, byte[] sha256, String path) {
        byte[] data = data("sha256", sha256, path.getBytes(UTF_8));
        return new LogEntry(pcr, Bank.SHA1.newDigest().digest(data), "ima-ng", data, "sha256", sha256, path);
    }

    /** The template data of ima-ng, to which the other templates add a field. */
    public static byte[] data(String algorithm, byte[] digest, byte[] path) {
        byte[] prefix = (algorithm + ":\0").getBytes(US_ASCII);
        return littleEndian(4 + prefix.length + digest.length + 4 + path.length + 1)
                .putInt(prefix.length + digest.length)
                .put(prefix)
                .put(digest)
                .putInt(path.length + 1)
                .put(path)
                .array();
    }

    public static ByteBuffer littleEndian(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The file was open for writing while it was read, so the kernel could not say what was read. */
    public boolean violation() {
        return Arrays.equals(templateHash, VIOLATION);
    }

    /** Whether the entry is as its writer hashed it. That shows damage, not forgery: only a quote binds the data. */
    public boolean matchesTemplateHash() {
        return violation() || Arrays.equals(templateHash, Bank.SHA1.newDigest().digest(data));
    }

    public String digestHex() {
        return HexFormat.of().formatHex(digest);
    }

    /** What the entry extends into the SHA-256 bank. */
    public byte[] extendValue(boolean sha1Padded) {
        return extendValue(Bank.SHA256, sha1Padded);
    }

    /** Kernels before 5.8 extend every bank with the SHA-1 value, padded with zeros. */
    public byte[] extendValue(Bank bank, boolean sha1Padded) {
        if (sha1Padded) {
            return Arrays.copyOf(extendValue(Bank.SHA1, false), bank.length());
        }
        if (violation()) {
            byte[] ones = new byte[bank.length()];
            Arrays.fill(ones, (byte) 0xFF);
            return ones;
        }
        return bank.newDigest().digest(data);
    }

    /** The length of {@link #toBytes}. */
    public int length() {
        return 4 + TEMPLATE_HASH_LENGTH + 4 + template.length() + 4 + data.length;
    }

    /** The entry in the kernel's binary form. */
    public byte[] toBytes() {
        return littleEndian(length())
                .putInt(pcr)
                .put(templateHash)
                .putInt(template.length())
                .put(template.getBytes(US_ASCII))
                .putInt(data.length)
                .put(data)
                .array();
    }
}
