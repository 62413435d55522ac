package dev.sporf.attest.internal.live;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A thread-safe map that forgets its least recently used entries. */
final class Recent<K, V> {
    private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final int capacity;

    Recent(int capacity) {
        this.capacity = capacity;
    }

    synchronized @Nullable V get(K key) {
        return entries.get(key);
    }

    synchronized V get(K key, Supplier<V> ifAbsent) {
        V value = entries.get(key);
        if (value == null) {
            value = ifAbsent.get();
            put(key, value);
        }
        return value;
    }

    synchronized void put(K key, V value) {
        entries.put(key, value);
        if (entries.size() > capacity) {
            entries.remove(entries.keySet().iterator().next());
        }
    }

    synchronized void remove(K key, V value) {
        entries.remove(key, value);
    }

    synchronized List<V> values() {
        return List.copyOf(entries.values());
    }

    synchronized void trim(ToLongFunction<V> weight, long maxWeight) {
        long total = entries.values().stream().mapToLong(weight).sum();
        for (Iterator<V> eldest = entries.values().iterator(); total > maxWeight && eldest.hasNext(); eldest.remove()) {
            total -= weight.applyAsLong(eldest.next());
        }
    }
}
