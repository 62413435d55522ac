package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.MALFORMED;
import static dev.sporf.attest.Cause.STALE;
import static dev.sporf.attest.Cause.WRONG_REQUEST;

import dev.sporf.attest.Cause;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Printable;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A failed step. Its text is escaped here, once, whatever a server put in it. Immutable, so threads can share one. */
public final class Rejection extends Exception {
    private static final long serialVersionUID = 1;

    /** What may be to blame even if the server is sound. */
    public enum Suspect {
        NONE,
        /** A cache may have given an old copy. */
        CACHE,
        /** Either that, or the verifier's clock is wrong. */
        CLOCK,
        /** A cache may have cut a range or a head from a whole response. */
        CUT
    }

    private final Cause reason;
    private final @Nullable String path;
    private final Suspect suspect;

    public Rejection(Cause reason, String detail) {
        this(reason, detail, null, reason == STALE || reason == WRONG_REQUEST ? Suspect.CACHE : Suspect.NONE);
    }

    Rejection(Cause reason, String detail, @Nullable String path, Suspect suspect) {
        super(Printable.of(detail), null, false, false);
        this.reason = reason;
        this.path = path == null ? null : Printable.of(path);
        this.suspect = suspect;
    }

    public static void require(boolean condition, Cause otherwise, String detail) throws Rejection {
        if (!condition) {
            throw new Rejection(otherwise, detail);
        }
    }

    /** Runs a parser over a server's bytes. */
    public static <T> T parsing(Supplier<T> parser) throws Rejection {
        try {
            return parser.get();
        } catch (FormatException e) {
            throw new Rejection(MALFORMED, String.valueOf(e.getMessage()));
        }
    }

    public Cause reason() {
        return reason;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    /** The unapproved file, as the server's log names it. */
    public Optional<String> path() {
        return Optional.ofNullable(path);
    }

    public Suspect suspect() {
        return suspect;
    }
}
