package dev.sporf.attest;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.Rejection.Suspect;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Optional;

/**
 * A response, an evidence file or a policy did not verify. The message starts with the {@link #reason}. Whatever a
 * server contributed to it has its control characters escaped, so it is safe in a log or a terminal; it is not HTML.
 */
public final class RejectedException extends IOException {
    private static final long serialVersionUID = 1;

    private final Rejection rejection;

    RejectedException(Rejection rejection) {
        this(rejection.reason() + ": " + rejection.detail(), rejection);
    }

    private RejectedException(String message, Rejection rejection) {
        super(message);
        this.rejection = rejection;
    }

    /** An interrupted wait looks like a proof that is unavailable, and the caller must not take it for one. */
    static IOException unlessInterrupted(Rejection rejection, String doing) {
        return Thread.currentThread().isInterrupted()
                ? new InterruptedIOException("interrupted while " + doing)
                : new RejectedException(rejection);
    }

    /** The first check that failed. */
    public Cause reason() {
        return rejection.reason();
    }

    /** For unapproved software, the file to blame if there is one, as the server's log names it. */
    public Optional<String> path() {
        return rejection.path();
    }

    /** The same failure, for a caller who has many responses in hand. */
    RejectedException about(String request) {
        return new RejectedException(getMessage() + " (" + request + ")", rejection);
    }

    Rejection rejection() {
        return rejection;
    }

    boolean isCut() {
        return rejection.suspect() == Suspect.CUT;
    }

    boolean isWorthRepeating() {
        return rejection.suspect() != Suspect.NONE;
    }
}
