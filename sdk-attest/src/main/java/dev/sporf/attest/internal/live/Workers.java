package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.internal.threads.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of all verifiers. They are daemons and end when idle, so a verifier needs no closing. */
public final class Workers {
    public static final ExecutorService POOL = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            2,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> Daemons.create("verifier", task));

    private Workers() {}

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
