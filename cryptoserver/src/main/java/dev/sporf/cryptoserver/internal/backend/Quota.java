package dev.sporf.cryptoserver.internal.backend;

import io.grpc.Status;
import java.util.HashMap;
import java.util.Map;

/** A bound on how much of something each client holds. Thread-safe. */
public final class Quota {
    private final long limit;
    private final String unit;

    /** No amount is 0. */
    private final Map<String, Long> held = new HashMap<>();

    public Quota(long limit, String unit) {
        this.limit = limit;
        this.unit = unit;
    }

    /** Takes {@code amount}, or throws and takes nothing. */
    public synchronized void take(String client, long amount) {
        if (held.getOrDefault(client, 0L) + amount > limit) {
            throw Status.RESOURCE_EXHAUSTED
                    .withDescription("overloaded: a client may have at most " + limit + " " + unit)
                    .asRuntimeException();
        }
        add(client, amount);
    }

    /** Counts what can no longer be refused, or gives back with a negative amount. */
    public synchronized void add(String client, long amount) {
        if (held.merge(client, amount, Long::sum) == 0) {
            held.remove(client);
        }
    }
}
