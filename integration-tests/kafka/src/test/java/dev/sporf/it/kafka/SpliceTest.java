package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.Scheme;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Splices save work when records arrive together, and every record verifies when they do not. */
class SpliceTest extends BrokerTest {
    private Producer<String, String> producer(Scheme scheme) {
        return closing(SigningProducer.builder(key).scheme(scheme).build(config()));
    }

    /** Makes a batch of each record, keyed by its value modulo {@code keys}. */
    private static void sendSingly(Producer<String, String> producer, String topic, int from, int to, int keys) {
        for (int i = from; i < to; i++) {
            submit(producer, new ProducerRecord<>(topic, "key" + i % keys, "" + i));
            producer.flush();
        }
    }

    @ParameterizedTest
    @CsvSource({"SPLICED, true", "MERKLE, false"})
    void aPollOfOnePartitionCostsOneOperationForEachProducer(Scheme scheme, boolean spliced) {
        String topic = topic(3);
        var producers = List.of(producer(scheme), producer(scheme));
        for (int i = 0; i < 60; i += 10) {
            sendSingly(producers.get(i / 10 % 2), topic, i, i + 10, 10);
        }
        VerifyingConsumer<String, String> consumer = closing(verifying().build(config()));
        consumer.assign(List.of(new TopicPartition(topic, 1)));
        var records = read(consumer, 1);

        assertThat(records).hasSizeBetween(6, 54);
        assertThat(consumer.stats().publicKeyOperations()).isEqualTo(spliced ? 2 : records.size());
    }

    @Test
    void aPollOfManyPartitionsCostsAtMostOneOperationForEach() {
        String topic = topic(3);
        sendSingly(producer(Scheme.SPLICED), topic, 0, 30, 10);
        VerifyingConsumer<String, String> consumer = assigned(verifying().build(config()), topic);

        assertThat(readToEnd(consumer)).hasSize(30);
        assertThat(consumer.stats().publicKeyOperations()).isBetween(1L, 3L);
    }

    @Test
    void recordsVerifyAfterARestartAndASeek() {
        String topic = topic(1);
        for (int from = 0; from < 20; from += 10) {
            try (var producer = producer(Scheme.SPLICED)) {
                sendSingly(producer, topic, from, from + 10, 1);
            }
        }
        Consumer<String, String> consumer = assigned(verifying().build(config("max.poll.records", 3)), topic);
        for (int offset : new int[] {15, 5, 0}) {
            consumer.seek(new TopicPartition(topic, 0), offset);
            assertThat(values(readToEnd(consumer))).isEqualTo(numbers(offset, 20));
        }
    }

    @Test
    void recordsVerifyAfterCompaction() throws InterruptedException {
        String topic = newName();
        broker.createTopic(
                topic, 1, Map.of("cleanup.policy", "compact", "segment.ms", "50", "min.cleanable.dirty.ratio", "0"));
        var producer = producer(Scheme.SPLICED);
        submit(producer, new ProducerRecord<>(topic, "kept", "oldest"));
        sendSingly(producer, topic, 0, 20, 2);
        submit(producer, new ProducerRecord<>(topic, "key0", null));
        List<ConsumerRecord<String, String>> left;
        do {
            Thread.sleep(100);
            submit(producer, new ProducerRecord<>(topic, "filler", "rolls the segment"));
            producer.flush();
            left = readVerified(verifying(), topic).stream()
                    .filter(record -> !record.key().equals("filler"))
                    .toList();
        } while (left.size() > 3);

        assertThat(values(left)).containsExactly("oldest", "19", null);
        assertThat(rejections).isEmpty();
    }

    @Test
    void recordsVerifyAfterARebalanceInTheMiddleOfAChain() {
        String topic = topic(2);
        var producer = producer(Scheme.SPLICED);
        sendSingly(producer, topic, 0, 20, 20);
        Map<String, Object> config = config("group.id", topic, "heartbeat.interval.ms", 50);
        Consumer<String, String> first = closing(verifying().build(config));
        Consumer<String, String> second = closing(verifying().build(config));
        first.subscribe(List.of(topic));
        List<ConsumerRecord<String, String>> records = new ArrayList<>(read(first, 20));
        first.commitSync();
        second.subscribe(List.of(topic));
        while (first.assignment().size() != 1 || second.assignment().size() != 1) {
            first.poll(POLL).forEach(records::add);
            second.poll(POLL).forEach(records::add);
        }
        sendSingly(producer, topic, 20, 40, 20);
        records.addAll(readToEnd(first));
        var moved = readToEnd(second);
        records.addAll(moved);

        assertThat(moved).isNotEmpty();
        assertThat(values(records)).containsExactlyInAnyOrderElementsOf(numbers(0, 40));
    }
}
