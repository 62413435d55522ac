package dev.sporf.messaging;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An envelope that an {@link Inbox} did not deliver. Immutable. */
public final class Rejection {
    /** Why an envelope was not delivered. Later versions may add reasons. */
    public enum Reason {
        /** It was forged, altered, or signed for another context; or its signature cannot be read. */
        BAD_SIGNATURE,
        /** The key ring does not trust its key. It may be genuine. */
        UNKNOWN_KEY,
        /** The key ring has revoked the key, so its signature proves nothing. */
        REVOKED_KEY,
        /** A known key signed it, but does not speak for its sender. */
        WRONG_SENDER,
        /** It is genuine, but the inbox has delivered this outbox's message with this number, or holds another copy. */
        REPLAY,
        /**
         * The key ring, the sender trust, the store or the inbox failed, or its signature has an unknown version.
         * It may be genuine: offer it again later.
         */
        UNDECIDED
    }

    private final Envelope envelope;
    private final Reason reason;
    private final String detail;
    private final @Nullable Throwable cause;

    Rejection(Envelope envelope, Reason reason, String detail, @Nullable Throwable cause) {
        this.envelope = envelope;
        this.reason = reason;
        this.detail = detail;
        this.cause = cause;
    }

    /** Returns the object that the inbox received. Its fields are only claims. */
    public Envelope envelope() {
        return envelope;
    }

    /** Returns the cause, for programs. */
    public Reason reason() {
        return reason;
    }

    /** Returns the cause, for people. */
    public String detail() {
        return detail;
    }

    /** Returns the exception behind it, if there was one. */
    public Optional<Throwable> cause() {
        return Optional.ofNullable(cause);
    }

    @Override
    public String toString() {
        return envelope + ": " + detail;
    }
}
