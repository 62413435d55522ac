package dev.sporf.messaging.kafka;

import dev.sporf.internal.threads.StateLock;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * The records between {@code send} and Kafka, in order and bounded in bytes. A record stays here
 * until Kafka has it or its callback has heard why not, so a drained backlog leaves nothing that
 * Kafka's own {@code flush} or commit could miss. Thread-safe.
 */
final class Backlog {
    private final long maxBytes;
    private final StateLock lock = new StateLock();
    private final Condition room = lock.newCondition();
    private final Condition progress = lock.newCondition();

    @SuppressWarnings("JdkObsolete") // An ArrayDeque that fails to grow loses what it held.
    private final Deque<Outgoing> records = new LinkedList<>();

    private long bytes;
    private long added;
    private long finished;

    /** The least count of finished records that a drain waits for. */
    private long awaited = Long.MAX_VALUE;

    private volatile boolean closed;

    Backlog(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Waits for room. An empty backlog takes a record of any size, for Kafka to judge.
     *
     * @param handOver runs for one record at a time, in the backlog's order, and may refuse it by throwing.
     *     No drain or cancellation comes between it and the adding
     */
    void add(Outgoing record, long timeoutNanos, Runnable handOver) {
        lock.lock();
        try {
            if (!await(room, () -> closed || bytes == 0 || bytes + record.weight <= maxBytes, timeoutNanos)) {
                throw new BufferExhaustedException("records that wait to be signed and sent fill buffer.memory ("
                        + maxBytes + " bytes), and no room came within max.block.ms");
            }
            checkOpen();
            records.add(record);
            try {
                handOver.run();
            } catch (Throwable e) {
                records.removeLast();
                throw e;
            }
            bytes += record.weight;
            added++;
        } finally {
            lock.unlock();
        }
    }

    /** Drops the oldest record. One that {@link #add} took back, after an {@link Error}, is not here. */
    @SuppressWarnings("ReferenceEquality")
    void finished(Outgoing record) {
        lock.lock();
        try {
            if (records.peek() != record) {
                return;
            }
            bytes -= records.remove().weight;
            finished++;
            if (finished >= awaited) {
                awaited = Long.MAX_VALUE;
                progress.signalAll();
            }
            // Waking senders for each record's worth of room would cost a context switch apiece.
            if (bytes <= maxBytes / 2 || finished % 64 == 0) {
                room.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    List<Outgoing> snapshot() {
        return lock.get(() -> List.copyOf(records));
    }

    /** Returns whether every record added before the call was finished in time. */
    boolean drain(long timeoutNanos) {
        lock.lock();
        try {
            long goal = added;
            return await(progress, () -> hasFinished(goal), timeoutNanos);
        } finally {
            lock.unlock();
        }
    }

    /** Also asks to be woken at the goal. A signal clears every such request, so each waiter asks again. */
    private boolean hasFinished(long goal) {
        awaited = Math.min(awaited, goal);
        return finished >= goal;
    }

    /** Fails every record that is not already on its way into Kafka. */
    void cancel(KafkaException reason) {
        lock.run(() -> records.forEach(record -> record.cancel(reason)));
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the producer is closed");
        }
    }

    /** Refuses new records. Those that are here go on. */
    void close() {
        lock.run(() -> {
            closed = true;
            room.signalAll();
        });
    }

    private static boolean await(Condition condition, BooleanSupplier met, long timeoutNanos) {
        long nanos = timeoutNanos;
        try {
            while (!met.getAsBoolean()) {
                if (nanos <= 0) {
                    return false;
                }
                nanos = condition.awaitNanos(nanos);
            }
            return true;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
