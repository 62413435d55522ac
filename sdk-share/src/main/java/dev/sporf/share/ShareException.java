package dev.sporf.share;

import dev.sporf.share.internal.wire.Failure;
import java.io.IOException;

/** The origin refused, could not be reached, or sent what does not verify. Local errors are other exceptions. */
public final class ShareException extends IOException {
    private static final long serialVersionUID = 1;

    /** What went wrong. Later versions may add reasons. */
    public enum Reason {
        /** The origin's key did not sign the offer. */
        BAD_SIGNATURE,
        /** The offer is for another name or request, or a provider's file is not the object. */
        WRONG_OBJECT,
        /** The origin itself sent bytes that do not match its signed root. */
        BAD_BLOCK,
        /** A message is not in the format, or has an unknown version. */
        MALFORMED,
        /** The origin wants a key, or refuses this one, or will not list this provider. */
        DENIED,
        /** The origin has no such object. */
        NOT_FOUND,
        /** The object was replaced during the download. Another download gets the new one. */
        CHANGED,
        /** The origin is away, stalled or busy. Another download resumes this one. */
        UNAVAILABLE
    }

    private final Reason reason;

    ShareException(Failure failure) {
        super(failure.getMessage(), failure);
        reason = switch (failure.code) {
            case BAD_SIGNATURE -> Reason.BAD_SIGNATURE;
            case WRONG_OBJECT -> Reason.WRONG_OBJECT;
            case BAD_BLOCK -> Reason.BAD_BLOCK;
            case MALFORMED -> Reason.MALFORMED;
            case UNAUTHENTICATED, DENIED, BAD_PROOF -> Reason.DENIED;
            case NOT_FOUND -> Reason.NOT_FOUND;
            case CHANGED -> Reason.CHANGED;
            case PREPARING, STALE, THROTTLED, BUSY, UNAVAILABLE, DISCONNECTED -> Reason.UNAVAILABLE;
        };
    }

    /** Returns the cause of the failure, for programs. */
    public Reason reason() {
        return reason;
    }
}
