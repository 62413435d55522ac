package dev.sporf.internal.threads;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The lock over a loop's state. A path that runs for each message calls {@link #lock} itself, and saves the lambda. */
public final class StateLock extends ReentrantLock {
    private static final long serialVersionUID = 1;

    /** Also waits for the memory that waiting takes, where Java 17 would throw. */
    @Override
    public void lock() {
        while (true) {
            try {
                super.lock();
                return;
            } catch (OutOfMemoryError e) {
                Faults.relieve();
            }
        }
    }

    /** Waits for a signal, or for a moment if there is no memory to wait in. The caller holds the lock once. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    public void await(Condition condition) {
        try {
            condition.awaitUninterruptibly();
        } catch (OutOfMemoryError e) {
            unlock();
            Faults.relieve();
            lock();
        }
    }

    /** Runs {@code change} under the lock. */
    public void run(Runnable change) {
        lock();
        try {
            change.run();
        } finally {
            unlock();
        }
    }

    /** Returns what {@code action} gives under the lock. */
    public <T extends @Nullable Object> T get(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }
}
