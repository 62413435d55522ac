package dev.sporf.prover.internal.ledger;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps values for a time and within a budget of bytes; the oldest go first. Not thread-safe. */
final class ExpiringMap<K, V> {
    private record Kept<V>(V value, long weight, long expiry) {}

    private final long lifetime;
    private final long budget;
    private final LongSupplier nanos;
    private final Consumer<V> onRemoval;
    private final Map<K, Kept<V>> kept = new LinkedHashMap<>();
    private long weight;
    private long setAside;

    ExpiringMap(Duration lifetime, long budget, LongSupplier nanos, Consumer<V> onRemoval) {
        this.lifetime = lifetime.toNanos();
        this.budget = budget;
        this.nanos = nanos;
        this.onRemoval = onRemoval;
    }

    /** Adds a value under a new key. The newest value stays for its time even if it alone is past the budget. */
    void put(K key, V value, long bytes) {
        kept.put(key, new Kept<>(value, bytes, nanos.getAsLong() + lifetime));
        weight += bytes;
        trim();
    }

    /** Leaves that much of the budget, in place of any earlier amount, to what is held elsewhere. */
    void setAside(long bytes) {
        setAside = bytes;
        trim();
    }

    @Nullable
    V get(K key) {
        trim();
        Kept<V> found = kept.get(key);
        return found == null ? null : found.value;
    }

    /** Oldest first. */
    List<V> values() {
        trim();
        return kept.values().stream().map(Kept::value).toList();
    }

    void trim() {
        long now = nanos.getAsLong();
        for (Iterator<Kept<V>> values = kept.values().iterator(); values.hasNext(); ) {
            Kept<V> oldest = values.next();
            if (now - oldest.expiry < 0 && (weight + setAside <= budget || kept.size() == 1)) {
                return;
            }
            values.remove();
            weight -= oldest.weight;
            onRemoval.accept(oldest.value);
        }
    }
}
