package dev.sporf.share.internal.http;

import dev.sporf.internal.threads.Daemons;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/** The module's threads, and its way of waiting. */
public final class ShareThreads {
    private ShareThreads() {}

    public static ThreadFactory named(String name) {
        return task -> Daemons.create("share-" + name, task);
    }

    public static void pause(Duration time) throws InterruptedIOException {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Restores this thread's interrupt, and returns what to throw. */
    public static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }
}
