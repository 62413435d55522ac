package dev.sporf.messaging.kafka;

import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a partition that a producer's metadata lacks. Only {@code send} makes Kafka refresh its
 * metadata for a partition, and it does so before it serializes. So the probe is a record that this
 * value serializer stops, and that is never sent. Thread-safe.
 */
final class PartitionProbe implements Serializer<byte[]> {
    private static final byte[] PROBE = new byte[0];

    private static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Returns once the partition exists, or throws what Kafka reports. The producer's value serializer must be this. */
    static void await(Producer<byte[], byte[]> producer, String topic, int partition) {
        try {
            producer.send(new ProducerRecord<>(topic, partition, null, PROBE)).get();
        } catch (Found expected) {
            // Kafka has got past its wait for metadata.
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // No other empty value is the probe.
    public byte @Nullable [] serialize(String topic, byte @Nullable [] value) {
        if (value == PROBE) {
            throw new Found();
        }
        return value;
    }
}
