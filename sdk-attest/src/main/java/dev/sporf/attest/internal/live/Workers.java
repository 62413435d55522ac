package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.internal.threads.Daemons;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The threads of all verifiers. They are daemons and end when idle, so a verifier needs no closing. */
public final class Workers {
    public static final ExecutorService POOL = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            2,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> Daemons.create("verifier", task));

    /** For short tasks that a thousand streams may have at once. */
    static final ScheduledThreadPoolExecutor TIMERS =
            new ScheduledThreadPoolExecutor(4, task -> Daemons.create("streams", task));

    static {
        TIMERS.setKeepAliveTime(2, TimeUnit.SECONDS);
        TIMERS.allowCoreThreadTimeOut(true);
    }

    private Workers() {}

    /** Waits for a signal, or for that long. */
    static void sleep(CompletableFuture<?> signal, long nanos) throws InterruptedIOException {
        try {
            signal.get(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while reading the stream");
        } catch (ExecutionException | TimeoutException e) {
            // The caller looks for itself at what has changed.
        }
    }

    /** Waits for work that has a deadline of its own. */
    public static <T> T await(CompletableFuture<T> future) throws Rejection {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Rejection(PROOF_UNAVAILABLE, "the check was interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Rejection rejection) {
                throw rejection;
            }
            throw new IllegalStateException(e.getCause());
        }
    }
}
