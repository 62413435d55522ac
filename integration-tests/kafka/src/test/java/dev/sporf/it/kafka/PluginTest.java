package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.messaging.kafka.SigningProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Classes named in the configuration see the application's objects, as they would without Sporf. */
@Tag(BrokerTest.EACH_CLIENT)
public class PluginTest extends BrokerTest {
    private final String topic = topic(3);
    private final List<String> events = new ArrayList<>();

    @Test
    void aPartitionerGetsTheUnserializedKey() {
        var producer = producer(key, "partitioner.class", ByLength.class.getName());
        List.of("a", "bb", "ccc").forEach(name -> submit(producer, new ProducerRecord<>(topic, name, name)));
        producer.flush();

        assertThat(readVerified(verifying(), topic))
                .hasSize(3)
                .allMatch(record -> record.partition() == record.key().length() % 3);
    }

    @Test
    void whatAProducerInterceptorChangesIsSigned() {
        try (var producer = producer(key, "interceptor.classes", Shouting.class.getName(), "events", events)) {
            var unused =
                    producer.send(new ProducerRecord<>(topic, "hello"), (metadata, e) -> events.add("called back"));
        }

        assertThat(events).containsExactly("acknowledged 0", "called back", "closed");
        assertThat(values(readVerified(verifying().requireHeaders("type"), topic)))
                .containsExactly("hello!");
    }

    @Test
    void anErrorInAnInterceptorCostsNoRecordItsAnswer() throws Exception {
        var producer = producer(key, "interceptor.classes", Exhausted.class.getName());
        for (String value : numbers(0, 2)) {
            producer.send(new ProducerRecord<>(topic, "k", value), (metadata, e) -> events.add(value))
                    .get();
        }

        assertThat(events).isEqualTo(numbers(0, 2));
    }

    @Test
    void aConsumerInterceptorSeesOnlyVerifiedRecordsAndEveryCommit() {
        send(plainProducer(), topic, "unsigned");
        send(producer(key), topic, "signed");
        Map<String, Object> config = config(
                "interceptor.classes",
                Watching.class.getName(),
                "events",
                events,
                "group.id",
                topic,
                "auto.commit.interval.ms",
                600_000);
        try (Consumer<String, String> consumer = assigned(verifying().build(config), topic)) {
            readToEnd(consumer);
        }

        assertThat(events).containsExactly("signed", "committed 2", "closed");
    }

    @Test
    void aBadConfigurationIsRefusedAndWhatWasLoadedIsClosed() {
        Map<String, Object> config = config(
                "interceptor.classes",
                Shouting.class.getName(),
                "events",
                events,
                "acks",
                "0",
                "enable.idempotence",
                true);

        assertThatThrownBy(() -> SigningProducer.builder(key).build(config)).isInstanceOf(ConfigException.class);
        assertThat(events).containsExactly("closed");
    }

    @Test
    @Tag(NEWEST_CLIENT)
    void anInterceptorHearsOfTheHeadersThatASerializerAdded() {
        try (var producer = producer(
                key,
                "interceptor.classes",
                Listing.class.getName(),
                "value.serializer",
                Typed.class,
                "events",
                events)) {
            send(producer, topic, "hello");
        }

        assertThat(events).containsExactly("type", "closed");
    }

    @Test
    @Tag(NEWEST_CLIENT)
    void aCloseThatKafkaRefusesLeavesThePluginsOpen() {
        Consumer<String, String> consumer =
                verifying().build(config("interceptor.classes", Watching.class.getName(), "events", events));

        assertThatThrownBy(() -> consumer.close(CloseOptions.timeout(Duration.ofSeconds(-1))))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(events).isEmpty();
        consumer.close();
        assertThat(events).containsExactly("closed");
    }

    public static final class Typed extends StringSerializer {
        @Override
        public byte[] serialize(String topic, Headers headers, String value) {
            headers.add(header("type", "text"));
            return serialize(topic, value);
        }
    }

    public static final class Listing extends Recording implements ProducerInterceptor<String, String> {
        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure, Headers headers) {
            headers.forEach(header -> events.add(header.key()));
        }
    }

    abstract static class Recording {
        List<String> events = new ArrayList<>();

        @SuppressWarnings("unchecked")
        public void configure(Map<String, ?> config) {
            if (config.containsKey("events")) {
                events = (List<String>) config.get("events");
            }
        }

        public void close() {
            events.add("closed");
        }
    }

    public static final class ByLength extends Recording implements Partitioner {
        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return ((String) key).length()
                    % cluster.availablePartitionsForTopic(topic).size();
        }
    }

    public static final class Shouting extends Recording implements ProducerInterceptor<String, String> {
        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return new ProducerRecord<>(
                    record.topic(), null, record.key(), record.value() + "!", List.of(header("type", "loud")));
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            events.add("acknowledged " + metadata.offset());
        }
    }

    public static final class Exhausted extends Recording implements ProducerInterceptor<String, String> {
        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            throw new OutOfMemoryError("thrown on purpose");
        }
    }

    public static final class Watching extends Recording implements ConsumerInterceptor<String, String> {
        @Override
        public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
            records.forEach(record -> events.add(record.value()));
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
            events.add("committed "
                    + offsets.values().stream()
                            .mapToLong(OffsetAndMetadata::offset)
                            .sum());
        }
    }
}
