package dev.sporf.messaging.kafka;

import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka cannot know about one transaction, or would learn too late: a record that failed before
 * it got there must stop the commit, and a {@code send} that outlasts it must not slip into the next.
 * Thread-safe.
 */
final class Transaction {
    /** Stands in for all the time of a producer that has no transactions. It is never ended. */
    static final Transaction NONE = new Transaction(0, true);

    /** From 1 for a real transaction. */
    final long number;

    private volatile boolean acceptsRecords;
    private volatile boolean aborted;
    private volatile @Nullable Exception failure;

    private Transaction(long number, boolean acceptsRecords) {
        this.number = number;
        this.acceptsRecords = acceptsRecords;
    }

    /** The time before a transactional producer's first transaction. */
    static Transaction notBegun() {
        return new Transaction(0, false);
    }

    Transaction next() {
        return new Transaction(number + 1, true);
    }

    /** A commit or an abort has started. If it times out, it can only be tried again. */
    void ending() {
        if (number > 0) {
            acceptsRecords = false;
        }
    }

    void aborted() {
        aborted = number > 0;
    }

    boolean isAborted() {
        return aborted;
    }

    void recordFailed(Exception cause) {
        if (number > 0 && failure == null) {
            failure = cause;
        }
    }

    void checkAcceptsRecords() {
        if (!acceptsRecords) {
            throw new IllegalStateException(
                    "a transactional producer can send only inside a transaction, which must outlast the call");
        }
        checkIntact();
    }

    void checkIntact() {
        Exception cause = failure;
        if (cause != null && !aborted) {
            throw new KafkaException("the transaction must be aborted, because one of its records failed", cause);
        }
    }
}
