/**
 * Proves that an attestation key lives in a genuine TPM, by four files: the server writes an {@code EnrolmentRequest},
 * the operator a {@code Challenge} and a {@code Pending} that stays behind, and the server an {@code EnrolmentReply}.
 * Only the server needs a TPM.
 */
package dev.sporf.prover.internal.enrol;
