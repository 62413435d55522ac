package dev.sporf.attest.internal.verify;

/** The causes that the format pages name. The public {@code Cause} has the same constants, and describes them. */
public enum Reason {
    BAD_POLICY,
    UNKNOWN_SERVER,
    NO_PROOF,
    MALFORMED,
    BODY_CHANGED,
    BAD_SIGNATURE,
    STALE,
    WRONG_REQUEST,
    UNAPPROVED_SOFTWARE,
    PROOF_UNAVAILABLE;

    public Rejection because(String detail) {
        return new Rejection(this, detail, null, this == STALE || this == WRONG_REQUEST);
    }

    public void unless(boolean condition, String detail) throws Rejection {
        if (!condition) {
            throw because(detail);
        }
    }
}
