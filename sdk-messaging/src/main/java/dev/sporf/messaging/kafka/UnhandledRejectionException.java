package dev.sporf.messaging.kafka;

import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * A {@link RejectionHandler} threw the exception that is the cause. The consumer's position is at
 * the rejected record: poll again to retry, or seek to {@code offset() + 1} to give it up.
 */
public final class UnhandledRejectionException extends KafkaException {
    private static final long serialVersionUID = 1;

    private final TopicPartition topicPartition;
    private final long offset;

    UnhandledRejectionException(Rejection rejection, RuntimeException cause) {
        super("the rejection handler threw for " + rejection, cause);
        topicPartition = new TopicPartition(
                rejection.record().topic(), rejection.record().partition());
        offset = rejection.record().offset();
    }

    /** Returns the rejected record's partition. */
    public TopicPartition topicPartition() {
        return topicPartition;
    }

    /** Returns the rejected record's offset. */
    public long offset() {
        return offset;
    }
}
