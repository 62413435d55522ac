package dev.sporf.share.internal.wire;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A failure of the protocol, as against one of the local disk. A server answers it with its code's status. */
public final class Failure extends IOException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure. Those with status 500, but for the first, are only ever found locally. */
    public enum Code {
        PREPARING(202),
        MALFORMED(400),
        UNAUTHENTICATED(401),
        DENIED(403),
        NOT_FOUND(404),
        STALE(409),
        CHANGED(410),
        BAD_PROOF(422),
        THROTTLED(429),
        BUSY(503),
        UNAVAILABLE(500),
        DISCONNECTED(500),
        BAD_SIGNATURE(500),
        WRONG_OBJECT(500),
        BAD_BLOCK(500);

        public final int status;

        Code(int status) {
            this.status = status;
        }

        public static Code ofStatus(int status) {
            return Arrays.stream(values())
                    .filter(code -> code.status == status)
                    .findFirst()
                    .orElse(UNAVAILABLE);
        }

        /** Whether the same call may succeed later. */
        public boolean isPassing() {
            return asksToWait() || this == STALE || this == BUSY || this == UNAVAILABLE || this == DISCONNECTED;
        }

        /** Whether the server is well, and only wants the call later. */
        public boolean asksToWait() {
            return this == PREPARING || this == THROTTLED;
        }

        public Failure because(String message) {
            return new Failure(this, message, null);
        }

        public Failure because(String message, Throwable cause) {
            return new Failure(this, message, cause);
        }
    }

    public final Code code;

    private Failure(Code code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
