package dev.sporf.prover.internal.tpm;

/** A TPMS_ATTEST and its TPMT_SIGNATURE, as a TPM gives them. */
public record SignedQuote(byte[] attest, byte[] signature) {}
