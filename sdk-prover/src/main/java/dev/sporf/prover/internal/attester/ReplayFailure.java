package dev.sporf.prover.internal.attester;

import java.io.IOException;

/** A log does not explain its PCR. The TPM itself works. */
final class ReplayFailure extends IOException {
    private static final long serialVersionUID = 1;

    ReplayFailure(String message) {
        super(message);
    }
}
