package dev.sporf.internal.rate;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * Allows each client a steady rate, and two seconds' worth at once. Clients are spread over a fixed table by a hash that
 * they cannot predict, so any number of them takes the same memory. Thread-safe, with no lock.
 */
public final class RateLimit {
    private static final int SLOT_BITS = 12;
    private static final long BURST = Duration.ofSeconds(2).toNanos();

    /** For each slot, the time until which its allowance is spent. */
    private final AtomicLongArray spentUntil = new AtomicLongArray(1 << SLOT_BITS);

    private final long key = new SecureRandom().nextLong() | 1;
    private final long cost;
    private final LongSupplier nanos;
    private final long began;

    public RateLimit(int perSecond, LongSupplier nanos) {
        this.cost = Duration.ofSeconds(1).toNanos() / perSecond;
        this.nanos = nanos;
        this.began = nanos.getAsLong();
    }

    public boolean allows(String client) {
        return allows(client, 1);
    }

    /** Counts so many calls, if the client has them left. For 0, it says whether the client is out of debt. */
    public boolean allows(String client, int calls) {
        return spend(client, calls, BURST);
    }

    /** Counts work that is done already, even if that puts the client in debt. */
    public void charge(String client, int calls) {
        spend(client, calls, Long.MAX_VALUE);
    }

    private boolean spend(String client, int calls, long most) {
        int slot = slotOf(client);
        long now = nanos.getAsLong() - began;
        while (true) {
            long before = spentUntil.get(slot);
            long after = Math.max(before, now) + calls * cost;
            if (after - now > most) {
                return false;
            }
            if (spentUntil.compareAndSet(slot, before, after)) {
                return true;
            }
        }
    }

    private int slotOf(String client) {
        long hash = key;
        for (int i = 0; i < client.length(); i++) {
            hash = (hash ^ client.charAt(i)) * key;
        }
        return (int) (hash >>> (Long.SIZE - SLOT_BITS));
    }
}
