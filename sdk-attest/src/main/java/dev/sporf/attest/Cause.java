package dev.sporf.attest;

import java.util.Locale;

/**
 * Why a response was rejected. Prints as the format pages spell it: "body changed", say. Later versions may add causes.
 */
public enum Cause {
    /** The policy is invalid, has expired, or is older than one that this client has seen. */
    BAD_POLICY,
    /** The policy does not list the origin, the endpoint or the node, or does not allow the node its own clock. */
    UNKNOWN_SERVER,
    /** The response carries no proof. It may be a proxy's error page. */
    NO_PROOF,
    /** The server speaks another version of the proof. The message says which side to upgrade. */
    VERSION_MISMATCH,
    /** A header, proof, quote or log does not parse, or is past a limit. */
    MALFORMED,
    /** The body is not the one that was proved. */
    BODY_CHANGED,
    /** The status, the address or a covered field is not what was proved, or the proof is forged. */
    BAD_SIGNATURE,
    /** The proof is too old, or from the future. */
    STALE,
    /** The proof is for another request: the server may have got other fields, or another body, than were sent. */
    WRONG_REQUEST,
    /** The machine has booted or loaded something that the policy does not approve. */
    UNAPPROVED_SOFTWARE,
    /** A proof, log, certificate or policy could not be fetched. Nothing is known to be wrong, or to be right. */
    PROOF_UNAVAILABLE,
    /** A stream stopped before its proved end. The network may be to blame, and what was delivered stays good. */
    CUT_OFF;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
