package dev.sporf.prover.internal.signing;

import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/** Where the key tree of each epoch comes from: the difference between the three modes. */
public interface Keys extends AutoCloseable {
    /** How long a key signs, in nanoseconds. */
    long LIFETIME = Duration.ofMinutes(1).toNanos();

    /** One key signs everything for a minute. */
    static Keys rotating(Engine engine, boolean precompute, LongSupplier nanos) {
        return new RotatingKeys(engine, precompute, nanos);
    }

    /** Each key signs one response. */
    static Keys oneTime(Engine engine, boolean precompute, LongSupplier nanos) {
        return new OneTimeKeys(engine, precompute, nanos);
    }

    /** Nothing is signed. */
    static Keys none() {
        return () -> new KeyTree(List.of(), unused -> null);
    }

    /** The keys for the next epoch. Only the epoch loop calls this. */
    KeyTree next();

    /** How many signatures are prepared. */
    default int poolLevel() {
        return 0;
    }

    @Override
    default void close() {}
}
