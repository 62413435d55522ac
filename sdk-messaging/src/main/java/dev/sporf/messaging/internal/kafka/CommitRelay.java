package dev.sporf.messaging.internal.kafka;

import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Reports a consumer's commits, automatic ones included, to the listener in its configuration. It is
 * public because Kafka makes interceptors by reflection. Only the consumer's thread uses it.
 */
public final class CommitRelay implements ConsumerInterceptor<Object, Object> {
    /** The setting whose value is the listener. */
    public static final String LISTENER = "sporf.commit.listener";

    private Consumer<Map<TopicPartition, OffsetAndMetadata>> listener = offsets -> {};

    @Override
    @SuppressWarnings("unchecked")
    public void configure(Map<String, ?> config) {
        listener = (Consumer<Map<TopicPartition, OffsetAndMetadata>>) Objects.requireNonNull(config.get(LISTENER));
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        listener.accept(offsets);
    }

    @Override
    public void close() {}
}
