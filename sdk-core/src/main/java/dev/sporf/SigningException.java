package dev.sporf;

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
        CLOSED
    }

    private final Reason reason;

    SigningException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the cause of the failure, for programs. */
    public Reason reason() {
        return reason;
    }
}
