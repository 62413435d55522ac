package dev.sporf.messaging.kafka;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Spaces a queue's calls to a key, so that batches grow. A fast key would otherwise sign every few
 * records, which costs the producer a core and each consumer a public-key operation apiece. A lone
 * record is still signed at once. Only one queue's thread may call {@link #sign}.
 */
final class PacedKey implements SigningKey {
    /** Past this, larger batches save next to nothing. */
    private static final long MAX_DELAY_MILLIS = 10;

    private final SigningKey key;
    private final Backlog backlog;
    private final long intervalNanos;
    private long nextCall = System.nanoTime();

    PacedKey(SigningKey key, Backlog backlog, long lingerMillis) {
        this.key = key;
        this.backlog = backlog;
        // A record can wait twice: for the batch before its own, and then for its own.
        intervalNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(lingerMillis, MAX_DELAY_MILLIS)) / 2;
    }

    @Override
    public CompletableFuture<byte[]> sign(byte[] data) {
        backlog.linger(nextCall - System.nanoTime());
        nextCall = System.nanoTime() + intervalNanos;
        return key.sign(data);
    }

    @Override
    public VerifyingKey verifyingKey() {
        return key.verifyingKey();
    }

    @Override
    public int concurrency() {
        return key.concurrency();
    }
}
