package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.wire.SignatureBase;
import org.jspecify.annotations.Nullable;

/**
 * The raw values of a request's {@code Sporf-Nonce} and {@code Sporf-Have}. A nonce of the wrong form is dropped.
 *
 * @param isPublic the response is one that caches may share, so both headers are ignored
 * @param maySign the response's {@code Signature} fields may take a line of Sporf's
 */
public record RequestHints(@Nullable String nonce, @Nullable String have, boolean isPublic, boolean maySign) {
    private static final int MAX_HAVE_LENGTH = 256;

    public RequestHints {
        if (isPublic || (nonce != null && !SignatureBase.isNonce(nonce))) {
            nonce = null;
        }
        if (isPublic || (have != null && have.length() > MAX_HAVE_LENGTH)) {
            have = null;
        }
    }
}
