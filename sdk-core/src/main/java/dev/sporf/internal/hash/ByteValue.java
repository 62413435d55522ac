package dev.sporf.internal.hash;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An array, never changed, that is compared by its content. It is comparable so that a HashMap stays
 * logarithmic when an attacker picks keys whose hash codes collide.
 *
 * <p>HashMap does not see an inherited {@code Comparable}, so each subclass must name it again.
 *
 * @param <T> the subclass, which is final
 */
public abstract class ByteValue<T extends ByteValue<T>> implements Comparable<T> {
    protected final byte[] bytes;

    /** Keeps the array. */
    protected ByteValue(byte[] bytes) {
        this.bytes = bytes;
    }

    @Override
    public final int compareTo(T other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof ByteValue<?> that && getClass() == that.getClass() && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public abstract int hashCode();
}
