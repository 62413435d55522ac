package dev.sporf.attest.internal.tpm;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.FormatException;
import java.security.MessageDigest;
import java.util.Locale;

/** A TPM's hash algorithm, and so the bank of PCRs that uses it. Proofs use only {@link #SHA256}. */
public enum Bank {
    SHA1(0x0004, "SHA-1", 20),
    SHA256(0x000B, "SHA-256", 32),
    SHA384(0x000C, "SHA-384", 48),
    SHA512(0x000D, "SHA-512", 64);

    public final int code;
    private final String jcaName;
    private final int length;

    Bank(int code, String jcaName, int length) {
        this.code = code;
        this.jcaName = jcaName;
        this.length = length;
    }

    public static Bank ofCode(int code) {
        for (Bank bank : values()) {
            if (bank.code == code) {
                return bank;
            }
        }
        throw new FormatException("the TPM hash algorithm 0x%04X is not supported".formatted(code));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public int length() {
        return length;
    }

    public MessageDigest newDigest() {
        return Bytes.digest(jcaName);
    }

    /** What a PCR holds after it is extended. */
    public byte[] extend(byte[] pcr, byte[] value) {
        MessageDigest digest = newDigest();
        digest.update(pcr);
        return digest.digest(value);
    }

    /** The {@code pcrDigest} of a quote over these values, which are in the order of their PCRs. */
    public byte[] digestOf(Iterable<byte[]> values) {
        MessageDigest digest = newDigest();
        values.forEach(digest::update);
        return digest.digest();
    }
}
