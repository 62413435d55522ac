package dev.sporf.attest.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** Reads big-endian fields from untrusted bytes. Every length is checked before anything is allocated. */
public final class ByteReader {
    private final byte[] input;
    private final String what;
    private int position;

    /** Errors call the input {@code what}: "the epoch", say. */
    public ByteReader(byte[] input, String what) {
        this.input = input;
        this.what = what;
    }

    /** Reads a format's label and its version, which must be 1. */
    public void header(String label) {
        if (!Arrays.equals(bytes(label.length()), label.getBytes(US_ASCII))) {
            throw fault("does not start with " + label);
        }
        int version = u8();
        if (version != 1) {
            throw fault("has the unknown version " + version);
        }
    }

    public int u8() {
        return (int) number(1);
    }

    public int u16() {
        return (int) number(2);
    }

    /** A number below 2^31. */
    public int u32() {
        return (int) below(number(4), 31);
    }

    /** A number below 2^53, which JavaScript can hold too. */
    public long u64() {
        return below(number(8), 53);
    }

    public byte[] bytes(int length) {
        require(length);
        position += length;
        return Arrays.copyOfRange(input, position - length, position);
    }

    public byte[] vec16() {
        return bytes(u16());
    }

    public int remaining() {
        return input.length - position;
    }

    public void end() {
        if (remaining() != 0) {
            throw fault("has " + remaining() + " trailing bytes");
        }
    }

    public FormatException fault(String predicate) {
        return new FormatException(what + " " + predicate);
    }

    private long number(int length) {
        require(length);
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = (value << 8) | (input[position++] & 0xFF);
        }
        return value;
    }

    private long below(long value, int bits) {
        if (value >>> bits != 0) {
            throw fault("has a number of 2^" + bits + " or more");
        }
        return value;
    }

    private void require(int length) {
        if (length < 0 || length > remaining()) {
            throw fault("is truncated");
        }
    }
}
