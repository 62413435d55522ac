/**
 * Proves that an attestation key lives in a genuine TPM, by four files: the server writes a {@link
 * dev.sporf.prover.internal.enrol.Request}, the operator a {@link dev.sporf.prover.internal.enrol.Challenge} and a {@link
 * dev.sporf.prover.internal.enrol.Pending} that stays behind, and the server a {@link
 * dev.sporf.prover.internal.enrol.Reply}. Only the server needs a TPM.
 */
package dev.sporf.prover.internal.enrol;
