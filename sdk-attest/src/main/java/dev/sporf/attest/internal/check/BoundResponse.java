package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.outgoing.SignatureBase.Parameters;
import org.jspecify.annotations.Nullable;

/**
 * A response that agrees with its own headers: it has passed step 7. Nothing shows yet who made it.
 *
 * @param leaf the hash that a follow-up proof must place in an epoch
 * @param parameters null for a static file
 */
public record BoundResponse(
        ReceivedProof proof, byte[] leaf, @Nullable Parameters parameters) {
    public ReceivedResponse response() {
        return proof.response();
    }

    boolean isStatic() {
        return parameters == null;
    }
}
