package dev.sporf.jmh.load;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Offers messages to a target, in a burst or at a steady rate. Any failed message fails the run. */
final class Driver {
    private static final long BURST_NANOS = 100_000_000;
    private static final long PAUSE_NANOS = 50_000;

    private final Target target;
    private final AtomicLong answered = new AtomicLong();
    private final AtomicLong latencyNanos = new AtomicLong();
    private long submitted;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    /**
     * What a steady load met.
     *
     * @param batch the messages for each public-key operation
     * @param waitingEarly the mean number of messages that are due and unanswered in the run's first half
     * @param waitingLate the same in its second half
     */
    record Steady(double rate, double latencyMillis, double batch, double waitingEarly, double waitingLate) {}

    Driver(Target target) {
        this.target = target;
    }

    /** The rate at which a burst long enough to time is answered. Any higher load overloads the queue. */
    double limit() {
        for (int burst = 8; ; burst *= 2) {
            long start = System.nanoTime();
            for (int i = 0; i < burst; i++) {
                submit(start);
            }
            finish();
            long elapsed = System.nanoTime() - start;
            if (elapsed >= BURST_NANOS) {
                return burst * 1e9 / elapsed;
            }
        }
    }

    /** Latency counts from when a message was due, so a stalled driver hides nothing. */
    Steady offer(double rate, double seconds) {
        long count = Math.max(2, (long) (rate * seconds));
        long operations = target.publicKeyOperations();
        latencyNanos.set(0);
        long answeredBefore = answered.get();
        long[] waiting = new long[2];
        long start = System.nanoTime();
        for (long sent = 0; sent < count; ) {
            long due = Math.min(count, 1 + (long) ((System.nanoTime() - start) * rate / 1e9));
            if (sent == due) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            for (; sent < due; sent++) {
                submit(start + (long) (sent * 1e9 / rate));
                waiting[(int) (2 * sent / count)] += due - (answered.get() - answeredBefore);
            }
            target.work();
        }
        finish();
        return new Steady(
                count * 1e9 / (System.nanoTime() - start),
                latencyNanos.get() / 1e6 / count,
                (double) count / (target.publicKeyOperations() - operations),
                2.0 * waiting[0] / count,
                2.0 * waiting[1] / count);
    }

    private void submit(long due) {
        submitted++;
        last = target.submit().thenRun(() -> {
            latencyNanos.addAndGet(System.nanoTime() - due);
            answered.incrementAndGet();
        });
    }

    private void finish() {
        target.work();
        last.join();
        if (answered.get() != submitted) {
            throw new IllegalStateException((submitted - answered.get()) + " messages failed");
        }
    }
}
