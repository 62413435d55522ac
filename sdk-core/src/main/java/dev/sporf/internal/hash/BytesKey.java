package dev.sporf.internal.hash;

import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * An array, never changed, as a map key. It is comparable so that a HashMap stays logarithmic when
 * an attacker picks keys whose hash codes collide.
 */
public final class BytesKey implements Comparable<BytesKey> {
    public final byte[] array;
    private final int hash;

    public BytesKey(byte[] array) {
        this.array = array;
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

    @Override
    public int compareTo(BytesKey other) {
        return Arrays.compareUnsigned(array, other.array);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BytesKey bytes && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
