package dev.sporf.messaging.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * The records between {@code send} and Kafka, in order and bounded in bytes. A record stays here
 * until Kafka has it or its callback has heard why not, so a drained backlog leaves nothing that
 * Kafka's own {@code flush} or commit could miss. Thread-safe, with one taker.
 */
final class Backlog {
    private final long maxBytes;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition room = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Deque<Outgoing> records = new ArrayDeque<>();
    private long bytes;
    private long added;
    private long finished;
    private volatile boolean closed;

    Backlog(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Waits for room. An empty backlog takes a record of any size, for Kafka to judge.
     *
     * @param lastCheck may refuse the record by throwing. No drain or cancellation comes between it and the adding
     */
    void add(Outgoing record, long timeoutNanos, Runnable lastCheck) {
        lock.lock();
        try {
            if (!await(room, () -> closed || bytes == 0 || bytes + record.weight <= maxBytes, timeoutNanos)) {
                throw new BufferExhaustedException("records that wait to be signed and sent fill buffer.memory ("
                        + maxBytes + " bytes), and no room came within max.block.ms");
            }
            checkOpen();
            lastCheck.run();
            records.add(record);
            bytes += record.weight;
            added++;
            workToDo.signal();
        } finally {
            lock.unlock();
        }
    }

    /** Drops the record that the last call returned, and waits for the next. Null means closed and empty. */
    @Nullable
    Outgoing next(@Nullable Outgoing previous) {
        lock.lock();
        try {
            if (previous != null) {
                bytes -= records.remove().weight;
                finished++;
                progress.signalAll();
                // Waking senders for each record's worth of room would cost a context switch apiece.
                if (bytes <= maxBytes / 2 || finished % 64 == 0) {
                    room.signalAll();
                }
            }
            while (records.isEmpty() && !closed) {
                workToDo.awaitUninterruptibly();
            }
            return records.peek();
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether every record added before the call was finished in time. */
    boolean drain(long timeoutNanos) {
        lock.lock();
        try {
            long goal = added;
            return await(progress, () -> finished >= goal, timeoutNanos);
        } finally {
            lock.unlock();
        }
    }

    /** Fails every record that is not already on its way into Kafka. */
    void cancel(KafkaException reason) {
        lock.lock();
        try {
            records.forEach(record -> record.cancel(reason));
        } finally {
            lock.unlock();
        }
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the producer is closed");
        }
    }

    /** Refuses new records. Those that are here go on. */
    void close() {
        lock.lock();
        try {
            closed = true;
            workToDo.signal();
            room.signalAll();
        } finally {
            lock.unlock();
        }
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
