package dev.sporf.it.kafka;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A remote key that a test can stall and break. */
final class GatedKey implements SigningKey {
    private final SigningKey key;
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    final AtomicInteger calls = new AtomicInteger();

    GatedKey(SigningKey key) {
        this.key = key;
    }

    GatedKey stall() {
        gate = new CompletableFuture<>();
        return this;
    }

    GatedKey fail() {
        gate = CompletableFuture.failedFuture(new IOException("the HSM is down"));
        return this;
    }

    void recover() {
        gate.complete(null);
        gate = CompletableFuture.completedFuture(null);
    }

    @Override
    public VerifyingKey verifyingKey() {
        return key.verifyingKey();
    }

    @Override
    public CompletableFuture<byte[]> sign(byte[] data) {
        calls.incrementAndGet();
        return gate.thenCompose(open -> key.sign(data));
    }
}
