package dev.sporf.attest.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;

/** Writes what {@link ByteReader} reads. A number that does not fit its field is a bug, and throws. */
public final class ByteWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(256);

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
        out.writeBytes(bytes);
        return this;
    }

    public ByteWriter vec16(byte[] bytes) {
        return u16(bytes.length).bytes(bytes);
    }

    public byte[] toBytes() {
        return out.toByteArray();
    }

    private ByteWriter number(long value, int length) {
        if (length < Long.BYTES && value >>> (8 * length) != 0) {
            throw new IllegalArgumentException(value + " does not fit in " + length + " bytes");
        }
        for (int shift = 8 * (length - 1); shift >= 0; shift -= 8) {
            out.write((int) (value >>> shift));
        }
        return this;
    }
}
