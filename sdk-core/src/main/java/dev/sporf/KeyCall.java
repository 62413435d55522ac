package dev.sporf;

import dev.sporf.internal.format.Head;
import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.hash.TreeVersion;
import java.security.SignatureException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** One request for a head's signature. It is the only place where Sporf asks a {@link SigningKey} to sign. */
final class KeyCall {
    /** A head that names {@code publicKey}, and whose newest messages start at {@code firstIndex}. */
    record Sealed(VerifyingKey publicKey, Head head, FlatTree tree, TreeVersion version, int firstIndex) {}

    final Sealed sealed;
    private final SigningKey key;
    private final CompletableFuture<byte[]> answer;
    private final long startedAt;
    private final long timeoutNanos;

    /** Asks the key, and throws what it throws. {@code whenDone} runs on any thread. */
    KeyCall(SigningKey key, Sealed sealed, long timeoutNanos, Runnable whenDone) {
        this.key = key;
        this.sealed = sealed;
        this.timeoutNanos = timeoutNanos;
        answer = key.sign(sealed.head.toBytes());
        startedAt = System.nanoTime();
        if (!answer.isDone()) {
            var unused = answer.whenComplete((signature, failure) -> whenDone.run());
        }
    }

    /** How much longer the answer is worth waiting for: zero or less once it is there. */
    long nanosLeft() {
        return answer.isDone() ? 0 : timeoutNanos - (System.nanoTime() - startedAt);
    }

    /**
     * Returns the writer of the batch's signatures, without waiting.
     *
     * @throws SignatureException unless the key that the head names made the head's signature
     */
    SignatureWriter result() throws SignatureException, ExecutionException, TimeoutException, InterruptedException {
        if (!answer.isDone()) {
            throw new TimeoutException();
        }
        byte[] signature = Objects.requireNonNull(answer.get(), "it gave no signature");
        // A local key cannot change, and a remote one has made this very check.
        if (!(key instanceof LocalKey || key instanceof RemoteKey)) {
            signature = sealed.publicKey.checked(sealed.head.toBytes(), signature.clone());
        }
        return new SignatureWriter(sealed.head, signature, sealed.tree, sealed.version);
    }
}
