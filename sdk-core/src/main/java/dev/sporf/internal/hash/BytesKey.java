package dev.sporf.internal.hash;

import java.util.Arrays;
import java.util.zip.CRC32C;

/** Any bytes as a map key. Nobody may change the array. */
public final class BytesKey extends ByteValue<BytesKey> implements Comparable<BytesKey> {
    private final int hash;

    public BytesKey(byte[] array) {
        super(array);
        // Arrays.hashCode takes ten times as long before Java 21.
        CRC32C crc = new CRC32C();
        crc.update(array, 0, array.length);
        hash = (int) crc.getValue();
    }

    public static BytesKey concat(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return new BytesKey(both);
    }

    /** The array itself, not a copy. */
    public byte[] array() {
        return bytes;
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
