package dev.sporf.prover.internal.tpm;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of a wait, by the monotonic clock. */
public final class Deadline {
    private static final long MAX_PAUSE_MILLIS = 50;

    private final long end;
    private long pauseMillis = 1;

    public Deadline(Duration wait) {
        this.end = System.nanoTime() + wait.toNanos();
    }

    /** At least 1, since sockets take 0 for no limit. */
    int remainingMillis() {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(end - System.nanoTime()));
    }

    /** Sleeps a little longer each time. Returns whether there is time for another attempt. */
    public boolean pause() throws InterruptedIOException {
        if (remainingMillis() <= 2 * pauseMillis) {
            return false;
        }
        try {
            Thread.sleep(pauseMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
        pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS);
        return true;
    }
}
