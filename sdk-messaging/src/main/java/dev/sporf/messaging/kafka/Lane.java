package dev.sporf.messaging.kafka;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Numbers the records that one run sends to one partition. Thread-safe, but for {@link #next}. */
final class Lane {
    final int partition;

    /** What to splice to: the partition, because a consumer gets all of one or none of it. */
    final String channel;

    private final UUID run;
    private final boolean ordered;
    private final AtomicLong voided = new AtomicLong();
    private final AtomicInteger unanswered = new AtomicInteger();
    private long sequence;
    private Transaction transaction = Transaction.NONE;
    private long sequenceBeforeTransaction;

    Lane(UUID run, String topic, int partition, boolean ordered) {
        this.run = run;
        this.partition = partition;
        this.channel = topic + "/" + partition;
        this.ordered = ordered;
    }

    /** Calls must come one at a time, in the order in which their records reach Kafka. */
    Stamp next(Transaction current, long timestamp, long now) {
        if (current.number != transaction.number) {
            if (transaction.isAborted()) {
                voided.addAndGet(sequence - sequenceBeforeTransaction);
            }
            transaction = current;
            sequenceBeforeTransaction = sequence;
        }
        unanswered.incrementAndGet();
        return new Stamp(run, partition, ++sequence, voided.get(), current.number, timestamp, now, ordered);
    }

    /** A failure in a transaction is counted with the abort that must follow. */
    void answered(Stamp stamp, boolean failed) {
        unanswered.decrementAndGet();
        if (failed && stamp.transaction() == 0) {
            voided.incrementAndGet();
        }
    }

    int unanswered() {
        return unanswered.get();
    }
}
