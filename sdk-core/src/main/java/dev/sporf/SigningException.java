package dev.sporf;

import dev.sporf.internal.threads.Faults;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A message was not signed. No signature of it was released, so it is safe to submit again. */
public final class SigningException extends Exception {
    private static final long serialVersionUID = 1;

    /** Why a message was not signed. Later versions may add reasons. */
    public enum Reason {
        /** The queue had no room within its timeout, or the wait for room was interrupted. */
        QUEUE_FULL,
        /** The key failed, or did not answer in time. */
        KEY_FAILED,
        /** The queue was closed. */
        CLOSED,
        /** The queue's own work threw the cause, such as an {@link OutOfMemoryError}. The queue goes on. */
        INTERNAL_ERROR
    }

    private final Reason reason;

    SigningException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Words what ended a batch. */
    static SigningException of(Reason reason, Throwable thrown) {
        Throwable cause =
                thrown instanceof ExecutionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        String subject = reason == Reason.KEY_FAILED ? "the signing key" : "the queue";
        String detail =
                cause instanceof TimeoutException ? " did not answer in time" : " failed: " + Faults.describe(cause);
        return new SigningException(reason, subject + detail, cause);
    }

    /** Returns the cause of the failure, for programs. */
    public Reason reason() {
        return reason;
    }
}
