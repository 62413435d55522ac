package dev.sporf.internal.threads;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a loop needs in order to outlive an {@link Error}. Any allocation can throw one, and logging and
 * completing a future both allocate.
 *
 * <p>A loop catches whatever its step throws, fails the messages that the step had in hand, and goes
 * on. Its catch block only notes the fault and calls {@link #relieve}, since even the first use of a
 * class or a string allocates. A step allocates before it changes shared state, and notes each answer as it gives it. No loop
 * keeps messages in an {@code ArrayDeque}, which is left empty when it fails to grow.
 */
public final class Faults {
    private static final long PAUSE_NANOS = 5_000_000;

    /** At least half of one of G1's regions: that collector can use no memory until a whole region is free. */
    private static final int RESERVE_BYTES =
            (int) Math.min(32 << 20, Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 2048));

    /** Given up after a fault, so that there is memory in which to fail messages and log why. */
    private static volatile byte @Nullable [] reserve;

    static {
        LockSupport.parkNanos(0); // Links the call while there is memory to do so.
    }

    private Faults() {}

    /**
     * Sets the reserve aside, if it is spent. A loop calls this before it works on a message, since that work
     * could use up the last memory in which to fail it. Failing a message must not depend on this call.
     *
     * @throws OutOfMemoryError if there is no room, which fails the step like any other fault
     */
    public static void keepReserve() {
        if (reserve == null) {
            reserve = new byte[RESERVE_BYTES];
        }
    }

    /** Logs a warning, if that is possible. */
    public static void warn(Logger log, String message, Throwable cause) {
        try {
            log.log(Level.WARNING, message, cause);
        } catch (Throwable e) {
            // There is nowhere left to report it.
        }
    }

    /** Names a failure for a message. Its own {@code toString} is the application's code, and may throw. */
    public static String describe(Throwable failure) {
        try {
            return failure.toString();
        } catch (Throwable e) {
            return failure.getClass().getName();
        }
    }

    /** Spends the reserve, and pauses so that a lasting fault does not take a whole core. It allocates nothing. */
    public static void relieve() {
        reserve = null;
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** Completes a future. Its dependent stages may throw an OutOfMemoryError here, and the rest must still run. */
    public static <T> void complete(CompletableFuture<T> future, @Nullable T value) {
        while (true) {
            try {
                future.complete(value);
                return;
            } catch (OutOfMemoryError e) {
                relieve();
            }
        }
    }

    /** Fails a future, and waits for the few bytes that this takes. */
    public static void fail(CompletableFuture<?> future, Throwable failure) {
        while (true) {
            try {
                future.completeExceptionally(failure);
                return;
            } catch (OutOfMemoryError e) {
                relieve();
            }
        }
    }
}
