package dev.sporf.messaging;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Someone's interest in a channel, which is verified promptly while any watch on it is open. Thread-safe. */
public final class Watch implements AutoCloseable {
    private final CompletableFuture<Cost> backlog;
    private final Runnable unwatch;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** What it took to verify a backlog: its envelopes, good or bad, and the public-key operations. */
    public record Cost(int messages, long signatureChecks) {
        /** Returns words such as "214 messages, 1 signature check". */
        @Override
        public String toString() {
            return messages
                    + (messages == 1 ? " message, " : " messages, ")
                    + signatureChecks
                    + (signatureChecks == 1 ? " signature check" : " signature checks");
        }
    }

    Watch(CompletableFuture<Cost> backlog, Runnable unwatch) {
        this.backlog = backlog;
        this.unwatch = unwatch;
    }

    /**
     * Completes once the listener has heard of every envelope that the channel received before this
     * watch began, except those that still wait behind a gap.
     */
    public CompletableFuture<Cost> backlog() {
        return backlog;
    }

    /** Ends the watch. It may be called again. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            unwatch.run();
        }
    }
}
