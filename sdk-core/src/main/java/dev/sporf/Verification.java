package dev.sporf;

import java.util.concurrent.CompletableFuture;

/** A message in a {@link VerifyQueue}, whose verdict can be awaited or demanded. Thread-safe. */
public final class Verification {
    private final VerifyingLoop loop;
    private final Unverified.WithFuture message;

    Verification(VerifyingLoop loop, Unverified.WithFuture message) {
        this.loop = loop;
        this.message = message;
    }

    /** Verifies the message ahead of unforced ones, and returns {@link #result}. It may be called again. */
    public CompletableFuture<VerifyingKey> force() {
        if (!message.future.isDone()) {
            loop.force(message);
        }
        return message.future;
    }

    /**
     * Returns the key that signed the message, or a {@link VerificationException}, whenever the
     * queue gets to it. A lazy queue may not do so until it is forced, full or closed.
     */
    public CompletableFuture<VerifyingKey> result() {
        return message.future;
    }
}
