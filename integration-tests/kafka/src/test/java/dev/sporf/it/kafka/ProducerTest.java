package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sporf.Scheme;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProducerTest extends BrokerTest {
    private final String topic = topic(1);

    @ParameterizedTest
    @EnumSource(Scheme.class)
    void recordsAndCallbacksKeepTheirOrderAndAnyConsumerReadsThem(Scheme scheme) throws Exception {
        Producer<String, String> producer =
                closing(SigningProducer.builder(key).scheme(scheme).build(config("compression.type", "gzip")));
        List<String> offsets = new CopyOnWriteArrayList<>();
        List<Future<RecordMetadata>> futures = new ArrayList<>();
        for (String value : numbers(0, 200)) {
            futures.add(producer.send(
                    new ProducerRecord<>(topic, value), (metadata, e) -> offsets.add("" + metadata.offset())));
        }
        producer.flush();

        assertThat(offsets).isEqualTo(numbers(0, 200));
        assertThat(futures).allMatch(Future::isDone);
        assertThat(futures.get(199).get().offset()).isEqualTo(199);
        assertThat(values(readPlain(topic))).isEqualTo(offsets);
        var verified = readVerified(verifying(), topic);
        assertThat(values(verified)).isEqualTo(offsets);
        assertThat(VerifyingConsumer.author(verified.get(0))).contains(key.verifyingKey());
    }

    @Test
    void theCallerMayReuseItsArraysOnceSendReturns() {
        GatedKey gated = new GatedKey(key).stall();
        Producer<byte[], byte[]> producer = closing(
                SigningProducer.builder(gated).build(config(), new ByteArraySerializer(), new ByteArraySerializer()));
        byte[] shared = "a".getBytes(UTF_8);
        var record = new ProducerRecord<>(topic, null, shared, shared, List.of(new RecordHeader("type", shared)));
        submit(producer, record);
        shared[0] = 'b';
        submit(producer, record);
        shared[0] = 'c';
        gated.recover();
        producer.flush();

        assertThat(values(readVerified(verifying(), topic))).containsExactly("a", "b");
    }

    @Test
    void failuresTakeTheSameRoutesAsKafkasOwn() {
        var producer = producer(key, "max.request.size", 2000);
        assertThatThrownBy(producer.send(new ProducerRecord<>(topic, "x".repeat(3000)))::get)
                .hasCauseInstanceOf(RecordTooLargeException.class);
        assertThatThrownBy(producer(key, "max.block.ms", 20).send(new ProducerRecord<>("missing", "x"))::get)
                .hasCauseInstanceOf(TimeoutException.class);
        Producer<String, Integer> mistyped =
                closing(SigningProducer.builder(key).build(config()));
        assertThatThrownBy(() -> submit(mistyped, new ProducerRecord<>(topic, 7)))
                .isInstanceOf(SerializationException.class);
    }

    @Test
    void recordsThatWaitForTheKeyAreBoundedByBufferMemory() {
        GatedKey gated = new GatedKey(key).stall();
        var producer = producer(gated, "buffer.memory", 100_000, "max.block.ms", 200);
        while (catchThrowable(() -> producer.partitionsFor(topic)) != null) {
            Thread.onSpinWait();
        }
        String large = "x".repeat(40_000);
        var first = producer.send(new ProducerRecord<>(topic, large));
        var second = producer.send(new ProducerRecord<>(topic, large));

        assertThatThrownBy(producer.send(new ProducerRecord<>(topic, large))::get)
                .hasCauseInstanceOf(BufferExhaustedException.class);
        assertThat(List.of(first, second)).noneMatch(Future::isDone);
        gated.recover();
        producer.flush();
        assertThat(readVerified(verifying(), topic)).hasSize(2);
    }

    @Test
    void batchesAreLargerThanKafkasUnlessTheirSizeIsSet() {
        assertThat(largestBatch(producer(key, "linger.ms", 60_000))).isBetween(16_385.0, 24_576.0);
        assertThat(largestBatch(producer(key, "linger.ms", 60_000, "batch.size", 16_384)))
                .isBetween(8192.0, 16_384.0);
    }

    private double largestBatch(Producer<String, String> producer) {
        numbers(0, 200).forEach(value -> submit(producer, new ProducerRecord<>(topic, value)));
        producer.flush();
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("batch-size-max"))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .sum();
    }

    @Test
    @Tag(EACH_CLIENT)
    void closeSendsWhatIsWaitingAndRefusesMore() {
        var producer = producer(key);
        numbers(0, 100).forEach(value -> submit(producer, new ProducerRecord<>(topic, value)));
        producer.close();

        assertThat(values(readVerified(verifying(), topic))).isEqualTo(numbers(0, 100));
        assertThatThrownBy(() -> send(producer, topic, "late")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closeWithATimeoutFailsWhatAStalledKeyHolds() {
        var producer = producer(new GatedKey(key).stall());
        var future = producer.send(new ProducerRecord<>(topic, "stuck"));
        assertThat(future.cancel(true)).isFalse();
        producer.close(Duration.ofMillis(10));

        assertThat(future).isDone();
        assertThatThrownBy(future::get).hasMessageContaining("closed before the record was sent");
        assertThat(readPlain(topic)).isEmpty();
    }

    @Test
    void aCallbackMaySendAndCloseButNotFlush() throws Exception {
        // Kafka's thread calls back for a sent record, and ours for one that was not signed.
        for (var producer : List.of(producer(key), impatientProducer(new GatedKey(key).fail()))) {
            CompletableFuture<Throwable> flush = new CompletableFuture<>();
            CompletableFuture<Throwable> close = new CompletableFuture<>();
            var unused = producer.send(new ProducerRecord<>(topic, "first"), (metadata, e) -> {
                flush.complete(catchThrowable(producer::flush));
                var unusedToo = producer.send(
                        new ProducerRecord<>(topic, "second"),
                        (next, failure) -> close.complete(catchThrowable(producer::close)));
            });
            assertThat(flush.get()).isInstanceOf(KafkaException.class).hasMessageContaining("inside a callback");
            assertThat(close.get()).isNull();
        }
        assertThat(values(readVerified(verifying(), topic))).containsExactly("first", "second");
    }

    @Test
    void aThrowingCallbackHarmsNoOtherRecord() throws Exception {
        var producer = producer(key);
        var future = producer.send(new ProducerRecord<>(topic, "a"), (metadata, e) -> {
            throw new IllegalStateException("thrown on purpose");
        });
        send(producer, topic, "b");

        assertThat(future.get().offset()).isZero();
        assertThat(values(readVerified(verifying(), topic))).containsExactly("a", "b");
    }

    @Test
    void eachOfManyThreadsKeepsItsOrderThroughASmallBuffer() {
        var producer = producer(key, "buffer.memory", 65_536);
        List<String> threads = numbers(0, 4);
        CompletableFuture.allOf(threads.stream()
                        .map(name -> CompletableFuture.runAsync(
                                () -> numbers(0, 300)
                                        .forEach(value -> submit(producer, new ProducerRecord<>(topic, name, value))),
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture[]::new))
                .join();
        producer.flush();

        var records = readVerified(verifying(), topic);
        for (String name : threads) {
            Stream<String> sent =
                    records.stream().filter(record -> record.key().equals(name)).map(ConsumerRecord::value);
            assertThat(sent).isEqualTo(numbers(0, 300));
        }
    }

    @Test
    void aKeyedRecordGoesWhereKafkaWouldSendItAndTheOthersAreSpread() {
        String wide = topic(3);
        for (var producer : List.of(plainProducer(), producer(key))) {
            numbers(0, 20).forEach(name -> submit(producer, new ProducerRecord<>(wide, name, "keyed")));
            producer.flush();
        }
        assertThat(readPlain(wide).stream()
                        .map(record -> record.key() + " in " + record.partition())
                        .distinct())
                .hasSize(20);

        String spread = topic(3);
        send(producer(key, "batch.size", 1000), spread, numbers(0, 400).toArray(String[]::new));
        assertThat(readVerified(verifying(), spread))
                .hasSize(400)
                .extracting(ConsumerRecord::partition)
                .containsOnly(0, 1, 2);
    }

    @Test
    @Tag(EACH_CLIENT)
    void aMissingPartitionHoldsUpOnlyItsOwnSender() {
        var producer = producer(key, "max.block.ms", 1000);
        while (catchThrowable(() -> producer.partitionsFor(topic)) != null) {
            Thread.onSpinWait();
        }
        Future<RecordMetadata> lost = producer.send(new ProducerRecord<>(topic, 7, null, "lost"));

        assertThat(lost.isDone()).isTrue();
        assertThatThrownBy(lost::get)
                .cause()
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("Partition 7");
        send(producer, topic, "kept");
        assertThat(values(readPlain(topic))).containsExactly("kept");
    }

    @Test
    void aNewPartitionIsFoundAndGetsOnlyTheRecord() throws Exception {
        var producer = producer(key);
        send(producer, topic, "old");
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                    .all()
                    .get();
        }
        RecordMetadata sent =
                producer.send(new ProducerRecord<>(topic, 1, null, "new")).get();

        assertThat(sent.partition()).isOne();
        assertThat(values(readPlain(topic))).containsExactlyInAnyOrder("old", "new");
    }
}
