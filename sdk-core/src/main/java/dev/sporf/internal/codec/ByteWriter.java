package dev.sporf.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes what {@link StrictReader} reads. A number that does not fit its field is a bug, and throws. */
public final class ByteWriter {
    /** A ByteArrayOutputStream would take a lock for each byte. */
    private byte[] out;

    private int size;

    public ByteWriter() {
        this(256);
    }

    public ByteWriter(int expectedLength) {
        out = new byte[expectedLength];
    }

    /** Writes a format's label and its version, 1. */
    public ByteWriter header(String label) {
        return bytes(label.getBytes(US_ASCII)).u8(1);
    }

    public ByteWriter u8(int value) {
        return number(value, 1);
    }

    public ByteWriter u16(int value) {
        return number(value, 2);
    }

    public ByteWriter u32(int value) {
        return number(Integer.toUnsignedLong(value), 4);
    }

    public ByteWriter u64(long value) {
        return number(value, 8);
    }

    public ByteWriter bytes(byte[] bytes) {
        makeRoom(bytes.length);
        System.arraycopy(bytes, 0, out, size, bytes.length);
        size += bytes.length;
        return this;
    }

    public ByteWriter vec16(byte[] bytes) {
        return u16(bytes.length).bytes(bytes);
    }

    /** UTF-8, after its length in two bytes. */
    public ByteWriter text(String text) {
        return vec16(text.getBytes(UTF_8));
    }

    public byte[] toBytes() {
        return Arrays.copyOf(out, size);
    }

    private ByteWriter number(long value, int length) {
        if (length < Long.BYTES && value >>> (8 * length) != 0) {
            throw new IllegalArgumentException(value + " does not fit in " + length + " bytes");
        }
        makeRoom(length);
        for (int shift = 8 * (length - 1); shift >= 0; shift -= 8) {
            out[size++] = (byte) (value >>> shift);
        }
        return this;
    }

    private void makeRoom(int more) {
        if (more > out.length - size) {
            out = Arrays.copyOf(out, Math.max(Math.addExact(size, more), 2 * out.length));
        }
    }
}
