package dev.sporf;

import dev.sporf.SigningException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;

/**
 * Consecutive leaves of one tree, whose head is with the key. If the key fails they stay in a
 * history tree, harmlessly: their salts are never released, so nobody can prove them.
 */
record Batch(List<Unsigned> messages, int firstIndex, CompletableFuture<SignatureWriter> writer) {
    /** Answers every message, in order, once {@link #writer} is done. */
    void answer() {
        SignatureWriter signatures;
        try {
            signatures = writer.join();
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            String detail = cause instanceof TimeoutException ? "did not answer in time" : "failed: " + cause;
            SigningException failure = new SigningException(Reason.KEY_FAILED, "the signing key " + detail, cause);
            messages.forEach(message -> message.failed(failure));
            return;
        }
        int index = firstIndex;
        for (Unsigned message : messages) {
            message.signed(signatures.write(index++, message.salt, message.spliceSize));
        }
    }
}
