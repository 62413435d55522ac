/**
 * Proves that an attestation key lives in a genuine TPM, by four files: the server writes a {@link
 * dev.sporf.attest.internal.enrol.Request}, the operator a {@link dev.sporf.attest.internal.enrol.Challenge} and a {@link
 * dev.sporf.attest.internal.enrol.Pending} that stays behind, and the server a {@link
 * dev.sporf.attest.internal.enrol.Reply}. Only the server needs a TPM.
 */
package dev.sporf.attest.internal.enrol;
