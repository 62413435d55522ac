package dev.sporf.attest;

/** How much is known of a response, from least to most. */
public enum Level {
    /** It did not verify. Only a report-only verifier delivers such a response, and none can ask for this level. */
    FAILED,
    /** It was signed by a key of a server whose software was approved a moment before. */
    SIGNED,
    /** The server's software was still approved after the response had been made. */
    ATTESTED
}
