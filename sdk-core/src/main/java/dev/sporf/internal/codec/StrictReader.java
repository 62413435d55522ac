package dev.sporf.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * Reads big-endian fields from untrusted bytes. Every length is checked before anything is allocated. Not thread-safe.
 *
 * @param <E> how a family of formats reports a fault
 */
public abstract class StrictReader<E extends Exception> {
    private final byte[] input;
    private int position;

    protected StrictReader(byte[] input) {
        this.input = input;
    }

    /** The error for an input of which this is true: "is truncated", say. */
    public abstract E fault(String predicate);

    /** Reads a format's label and its version, which must be 1. */
    public void header(String label) throws E {
        if (!Arrays.equals(bytes(label.length()), label.getBytes(US_ASCII))) {
            throw fault("does not start with " + label);
        }
        int version = u8();
        if (version != 1) {
            throw fault("has the unknown version " + version);
        }
    }

    public int u8() throws E {
        return (int) number(1);
    }

    public int u16() throws E {
        return (int) number(2);
    }

    /** A number below 2^31. */
    public int u32() throws E {
        return (int) below(number(4), 31);
    }

    /** A number below 2^53, which JavaScript can hold too. */
    public long u64() throws E {
        return below(number(8), 53);
    }

    public byte[] bytes(int length) throws E {
        need(length);
        position += length;
        return Arrays.copyOfRange(input, position - length, position);
    }

    public byte[] vec16() throws E {
        return bytes(u16());
    }

    public int remaining() {
        return input.length - position;
    }

    public void end() throws E {
        if (remaining() != 0) {
            throw fault("has " + remaining() + " trailing bytes");
        }
    }

    private long number(int length) throws E {
        need(length);
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = (value << 8) | (input[position++] & 0xFF);
        }
        return value;
    }

    private long below(long value, int bits) throws E {
        if (value >>> bits != 0) {
            throw fault("has a number of 2^" + bits + " or more");
        }
        return value;
    }

    private void need(int length) throws E {
        if (length < 0 || length > remaining()) {
            throw fault("is truncated");
        }
    }
}
