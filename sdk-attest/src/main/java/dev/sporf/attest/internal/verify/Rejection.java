package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.policy.Printable;
import dev.sporf.attest.internal.wire.FormatException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A failed step. Its text is escaped here, once, whatever a server put in it. Immutable, so threads can share one. */
public final class Rejection extends Exception {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final @Nullable String path;
    private final boolean worthRepeating;

    Rejection(Reason reason, String detail, @Nullable String path, boolean worthRepeating) {
        super(Printable.of(detail), null, false, false);
        this.reason = reason;
        this.path = path == null ? null : Printable.of(path);
        this.worthRepeating = worthRepeating;
    }

    /** Runs a parser over a server's bytes. */
    public static <T> T parsing(Supplier<T> parser) throws Rejection {
        try {
            return parser.get();
        } catch (FormatException e) {
            throw Reason.MALFORMED.because(String.valueOf(e.getMessage()));
        }
    }

    /** Waits for work that has a deadline of its own. */
    public static <T> T await(CompletableFuture<T> future) throws Rejection {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Reason.PROOF_UNAVAILABLE.because("the check was interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Rejection rejection) {
                throw rejection;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    public Reason reason() {
        return reason;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    /** The unapproved file, as the server's log names it. */
    public Optional<String> path() {
        return Optional.ofNullable(path);
    }

    /** Whether a cache's old copy could be to blame, so that a GET is repeated. */
    public boolean isWorthRepeating() {
        return worthRepeating;
    }
}
