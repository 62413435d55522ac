package dev.sporf.prover.internal.signing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Sporf paper's own form (§4.1): every leaf of the key tree is a key that signs one response. A key that is still
 * unused is listed again in the next tree, and whichever tree it is leased from, it is leased once.
 */
final class OneTimeKeys implements Keys {
    private static final int MIN_LISTED = 64;

    /** A path of 12 hashes keeps the headers under 3 KB with RSA quotes. */
    private static final int MAX_LISTED = 4096;

    private record Prepared(ResponseKey key, @Nullable Precomputed pair) {}

    private record Slot(Prepared prepared, long expiry, AtomicBoolean used) {}

    private final LongSupplier nanos;
    private final Supplier<Prepared> maker;
    private final PrecomputedPool<Prepared> pool;
    private final AtomicInteger asked = new AtomicInteger();
    private volatile List<Slot> listed = List.of();

    OneTimeKeys(Engine engine, boolean precompute, LongSupplier nanos) {
        Precomputed.Maker pairs = new Precomputed.Maker(engine);
        this.nanos = nanos;
        this.maker = () -> new Prepared(new ResponseKey(engine), precompute ? pairs.make() : null);
        this.pool = new PrecomputedPool<>(maker, 4 * MAX_LISTED, nanos).start();
    }

    @Override
    public KeyTree next() {
        long now = nanos.getAsLong();
        List<Slot> slots = new ArrayList<>(listed);
        // A key goes before its time, so that an idle server's last tree holds good until the next.
        slots.removeIf(slot -> slot.used.get() || now + LIFETIME / 4 - slot.expiry >= 0);
        while (slots.size() < MIN_LISTED) {
            slots.add(new Slot(maker.get(), now + LIFETIME, new AtomicBoolean()));
        }
        // This tree is in use while the next is being quoted, and its keys are being spent while it is quoted itself.
        long wanted = Math.min(3L * asked.getAndSet(0), MAX_LISTED);
        for (long missing = wanted - slots.size(); missing > 0; missing--) {
            Prepared prepared = pool.take();
            if (prepared != null) {
                slots.add(new Slot(prepared, now + LIFETIME, new AtomicBoolean()));
            }
        }
        listed = slots;
        AtomicInteger cursor = new AtomicInteger();
        return new KeyTree(slots.stream().map(slot -> slot.prepared.key).toList(), tree -> lease(tree, slots, cursor));
    }

    private @Nullable Lease lease(KeyTree tree, List<Slot> slots, AtomicInteger cursor) {
        asked.incrementAndGet();
        long now = nanos.getAsLong();
        int index;
        while (cursor.get() < slots.size() && (index = cursor.getAndIncrement()) < slots.size()) {
            Slot slot = slots.get(index);
            if (now - slot.expiry < 0 && slot.used.compareAndSet(false, true)) {
                return tree.leaseOf(index, slot.prepared.pair);
            }
        }
        return null;
    }

    @Override
    public int poolLevel() {
        return (int) listed.stream().filter(slot -> !slot.used.get()).count();
    }

    @Override
    public void close() {
        pool.close();
    }
}
