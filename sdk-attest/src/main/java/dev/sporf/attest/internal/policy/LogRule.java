package dev.sporf.attest.internal.policy;

/** How a required log is replayed. Only {@code app} has a start of its own, and only {@code ima} the two flags. */
public record LogRule(int pcr, Digest start, boolean allowViolations, boolean sha1Padded) {
    public static final LogRule DEFAULT_IMA = new LogRule(10, Digest.ZEROS, false, false);
    public static final LogRule DEFAULT_APP = new LogRule(13, Digest.ZEROS, false, false);
}
