package dev.sporf.attest.internal.wire;

/** A server's answer to one ticket or nonce. */
public sealed interface Answer {
    /** The leaf is said to be at {@code index} of one of the epoch's trees. {@code path} is its hashes, concatenated. */
    record Inclusion(Epoch epoch, int index, byte[] path) implements Answer {}

    /** Why there is no proof, with the HTTP status that says so for a single ticket. */
    enum Unproved implements Answer {
        UNKNOWN(1, 404),
        EXPIRED(2, 410),
        NOT_YET(3, 503);

        final int code;
        private final int httpStatus;

        Unproved(int code, int httpStatus) {
            this.code = code;
            this.httpStatus = httpStatus;
        }

        public int httpStatus() {
            return httpStatus;
        }
    }
}
