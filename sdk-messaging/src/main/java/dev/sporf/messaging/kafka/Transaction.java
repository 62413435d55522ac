package dev.sporf.messaging.kafka;

import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka cannot know about a transaction, or would learn too late: a record that failed before
 * it got there must stop the commit, and one sent outside a transaction must not slip into the next.
 * Thread-safe.
 */
final class Transaction {
    private final boolean transactional;
    private volatile boolean acceptsRecords;
    private volatile @Nullable Exception failure;

    Transaction(boolean transactional) {
        this.transactional = transactional;
    }

    boolean isTransactional() {
        return transactional;
    }

    void begun() {
        failure = null;
        acceptsRecords = true;
    }

    /** A commit or an abort has started. If it times out, it can only be tried again. */
    void ending() {
        acceptsRecords = false;
    }

    void aborted() {
        failure = null;
    }

    void recordFailed(Exception cause) {
        if (transactional && failure == null) {
            failure = cause;
        }
    }

    void checkAcceptsRecords() {
        if (transactional && !acceptsRecords) {
            throw new IllegalStateException("a transactional producer can send only inside a transaction");
        }
        checkIntact();
    }

    void checkIntact() {
        Exception cause = failure;
        if (cause != null) {
            throw new KafkaException("the transaction must be aborted, because one of its records failed", cause);
        }
    }
}
