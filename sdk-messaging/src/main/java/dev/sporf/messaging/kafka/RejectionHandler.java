package dev.sporf.messaging.kafka;

import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Receives the records that do not verify. It runs inside {@code poll}, in offset order for each
 * partition, and must not call that consumer, except for {@code wakeup}. One that is shared between
 * consumers must be thread-safe.
 */
@FunctionalInterface
public interface RejectionHandler {
    /**
     * Returns a handler that writes each record to {@code topic} with its bytes and headers, and waits
     * until the broker has it. The producer may be a {@link SigningProducer}, which does not sign these.
     */
    static RejectionHandler sendingTo(Producer<byte[], byte[]> producer, String topic) {
        Objects.requireNonNull(producer, "producer");
        Objects.requireNonNull(topic, "topic");
        return rejection -> {
            ConsumerRecord<byte[], byte[]> record = rejection.record();
            try {
                producer.send(new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers()))
                        .get();
            } catch (ExecutionException e) {
                throw new KafkaException("cannot write to " + topic + ": " + e.getCause(), e.getCause());
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        };
    }

    /**
     * Deals with a record. Returning lets the consumer move past it, unless it {@linkplain
     * Rejection#mayBeGenuine may be genuine}. Throwing stops its partition there: {@code poll} throws
     * {@link UnhandledRejectionException}, and later judges the record afresh. Like any record, a
     * rejected one comes again if its offset is not committed.
     */
    void rejected(Rejection rejection);
}
