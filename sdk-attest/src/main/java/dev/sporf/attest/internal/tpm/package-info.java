/** Reading TPM 2.0 quotes and keys, which needs no TPM library. */
package dev.sporf.attest.internal.tpm;
