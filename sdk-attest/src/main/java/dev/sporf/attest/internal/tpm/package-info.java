/** TPM 2.0: reading quotes and keys, which needs no TPM library, and talking to a TPM, which needs TSS.Java. */
package dev.sporf.attest.internal.tpm;
