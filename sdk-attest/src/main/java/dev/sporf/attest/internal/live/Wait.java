package dev.sporf.attest.internal.live;

import org.jspecify.annotations.Nullable;

/** One caller's wait. Its deadline starts again whenever the reason for waiting changes. Not thread-safe. */
final class Wait {
    private @Nullable Object reason;
    private long deadline;

    /** Whether it has now waited that long for this same reason. */
    boolean hasRunOut(Object why, long nanos) {
        if (!why.equals(reason)) {
            reason = why;
            deadline = System.nanoTime() + nanos;
        }
        return nanosLeft() <= 0;
    }

    /** Leaves the wait with no deadline. */
    void reset() {
        reason = null;
    }

    long nanosLeft() {
        return reason == null ? Long.MAX_VALUE : deadline - System.nanoTime();
    }
}
