package dev.sporf;

import org.jspecify.annotations.Nullable;

/** A message was not accepted. {@link #reason} tells a forgery from a message that could not be judged. */
public final class VerificationException extends Exception {
    private static final long serialVersionUID = 1;

    /** Why a message was not accepted. Later versions may add reasons. */
    public enum Reason {
        /** The signature is truncated, oversized or not in the format. */
        MALFORMED,
        /** The signature has a version that this library does not know. */
        UNSUPPORTED_VERSION,
        /** The key ring lacks the key. The message may be genuine. */
        UNKNOWN_KEY,
        /** The key ring has revoked the key, so its signature proves nothing. */
        REVOKED_KEY,
        /** The key did not sign this message in this context. */
        BAD_SIGNATURE,
        /** The key signed the message, but the signature's splice was altered. */
        INCONSISTENT_SPLICE,
        /** The key ring threw the exception that is the cause. The message may be genuine. */
        KEY_RING_FAILED,
        /** The message was submitted to a closed queue, and was not examined. */
        CLOSED,
        /** The queue's own work threw the cause, such as an {@link OutOfMemoryError}. The message may be genuine. */
        INTERNAL_ERROR
    }

    private final Reason reason;

    /** Creates a rejection. */
    public VerificationException(Reason reason, String message) {
        this(reason, message, null);
    }

    /** Creates a rejection that another failure caused. */
    public VerificationException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the cause of the rejection, for programs. */
    public Reason reason() {
        return reason;
    }
}
