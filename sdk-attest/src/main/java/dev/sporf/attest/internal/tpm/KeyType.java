package dev.sporf.attest.internal.tpm;

import java.util.Locale;

/** The kinds of key that Sporf has a TPM derive. */
public enum KeyType {
    P256,
    RSA2048;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
