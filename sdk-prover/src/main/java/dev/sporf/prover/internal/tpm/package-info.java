/** Talking to a TPM 2.0, which needs TSS.Java, and the software that stands in for one. */
package dev.sporf.prover.internal.tpm;
