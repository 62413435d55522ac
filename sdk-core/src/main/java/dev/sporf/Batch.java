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
    /** Completing a future waits for all earlier writes to reach memory, so several signatures are written first. */
    private static final int STRIDE = 32;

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
        byte[][] written = new byte[STRIDE][];
        for (int from = 0; from < messages.size(); from += STRIDE) {
            int count = Math.min(STRIDE, messages.size() - from);
            for (int i = 0; i < count; i++) {
                Unsigned message = messages.get(from + i);
                written[i] = signatures.write(firstIndex + from + i, message.leaf, message.spliceSize);
            }
            for (int i = 0; i < count; i++) {
                messages.get(from + i).signed(written[i]);
            }
        }
    }
}
