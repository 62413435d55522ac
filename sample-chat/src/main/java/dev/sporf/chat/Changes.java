package dev.sporf.chat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets long polls wait for something to happen, without a thread each. Thread-safe. */
final class Changes {
    private static final int POLL_SECONDS = 20;

    private final List<CompletableFuture<Boolean>> waiting = new ArrayList<>();

    /** Starts from the clock, so that a version from before a restart is not mistaken for this one. */
    private long version = System.currentTimeMillis();

    synchronized long version() {
        return version;
    }

    /** Calls {@code wake} once the version differs from {@code known}, or after a while if nothing happens. */
    @SuppressWarnings("FutureReturnValueIgnored") // It fails only for a poll that has ended.
    synchronized void after(long known, Runnable wake) {
        CompletableFuture<Boolean> poll = new CompletableFuture<>();
        poll.completeOnTimeout(false, known == version ? POLL_SECONDS : 0, TimeUnit.SECONDS)
                .thenRun(wake);
        waiting.removeIf(CompletableFuture::isDone);
        waiting.add(poll);
    }

    /** Wakes none of those that wait, ever. */
    synchronized void abandon() {
        waiting.forEach(poll -> poll.cancel(false));
        waiting.clear();
    }

    synchronized void announce() {
        version++;
        waiting.forEach(poll -> poll.complete(true));
        waiting.clear();
    }
}
