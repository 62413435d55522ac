package dev.sporf.attest.internal.policy;

import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.hash.ByteValue;
import java.util.HexFormat;

/** A file's digest or a PCR's value. Prints as lower-case hex. */
public final class Digest extends ByteValue<Digest> implements Comparable<Digest> {
    /** Where a SHA-256 PCR starts. */
    public static final Digest ZEROS = new Digest(new byte[32]);

    /** Keeps the array. */
    Digest(byte[] bytes) {
        super(bytes);
    }

    public static Digest of(byte[] bytes) {
        return new Digest(bytes.clone());
    }

    /** A SHA-256, SHA-384 or SHA-512 digest in hex of either case. */
    public static Digest parseFile(String hex) {
        int length = hex.length();
        return parse(hex, length == 64 || length == 96 || length == 128, "a digest is 64, 96 or 128 hex digits");
    }

    public static Digest parsePcr(String hex) {
        return parse(hex, hex.length() == 64, "a PCR's value is 64 hex digits");
    }

    private static Digest parse(String hex, boolean hasRightLength, String form) {
        if (!hasRightLength) {
            throw new FormatException(form + ", not " + hex.length());
        }
        try {
            return new Digest(HexFormat.of().parseHex(hex));
        } catch (IllegalArgumentException e) {
            throw new FormatException(form, e);
        }
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    /** A few bytes of a hash are as good as all. */
    @Override
    public int hashCode() {
        int hash = 0;
        for (int i = Math.max(0, bytes.length - Integer.BYTES); i < bytes.length; i++) {
            hash = hash << Byte.SIZE ^ (bytes[i] & 0xFF);
        }
        return hash;
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
