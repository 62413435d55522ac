package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.SporfClientSupplier;
import dev.sporf.messaging.kafka.SporfKafka;
import dev.sporf.messaging.kafka.UnhandledRejectionException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Streams application that sums payments. Its store is in memory, so each start restores it. */
class StreamsTest extends ConfiguredTest {
    private final String id = newName();
    private final Properties properties = new Properties();
    private String in;
    private String out;
    private CompletableFuture<Throwable> failure;
    private int starts;

    @BeforeEach
    void configure() {
        in = topic(Map.of("cleanup.policy", "compact"));
        out = topic(1);
        properties.putAll(Map.of(
                "application.id", id,
                "bootstrap.servers", broker.address(),
                "default.client.supplier", SporfClientSupplier.class.getName(),
                "sporf.kafka.key", keyFile.toString(),
                "sporf.kafka.key-ring", ring.toString(),
                "sporf.kafka.rejection-handler", (RejectionHandler) rejections::add));
        properties.putAll(quickStreams());
        // A new start then takes the last one's place at once.
        properties.put("group.instance.id", id);
    }

    static Map<String, Object> quickStreams() {
        return Map.of(
                "default.key.serde", Serdes.StringSerde.class.getName(),
                "default.value.serde", Serdes.StringSerde.class.getName(),
                "statestore.cache.max.bytes", "0",
                "commit.interval.ms", "50",
                "poll.ms", "10",
                "fetch.max.wait.ms", "10",
                "retry.backoff.ms", "10",
                "linger.ms", "0",
                "enable.metrics.push", "false");
    }

    /** The records cross the repartition topic unchanged. */
    private Topology sums() {
        var builder = new StreamsBuilder();
        builder.<String, String>stream(in)
                .repartition(Repartitioned.as("again"))
                .groupByKey()
                .reduce(
                        (sum, next) -> String.valueOf(Long.parseLong(sum) + Long.parseLong(next)),
                        Materialized.as(Stores.inMemoryKeyValueStore("sums")))
                .toStream()
                .to(out);
        return builder.build();
    }

    private KafkaStreams start(Topology topology) {
        properties.put("state.dir", dir.resolve("state" + starts++).toString());
        KafkaStreams streams = closing(new KafkaStreams(topology, properties));
        CompletableFuture<Throwable> own = new CompletableFuture<>();
        failure = own;
        streams.setUncaughtExceptionHandler(e -> {
            own.complete(e);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        return streams;
    }

    private static void pay(Producer<String, String> producer, String topic, String amount) {
        submit(producer, new ProducerRecord<>(topic, "alice", amount));
        producer.flush();
    }

    private List<String> balances(int count) {
        return values(
                read(assigned(SporfKafka.<String, String>consumer(config("sporf.kafka.key-ring", ring)), out), count));
    }

    private void assertStoppedAt(Reason reason) throws Exception {
        assertThat(failure.get()).hasStackTraceContaining(UnhandledRejectionException.class.getName());
        assertThat(reasons()).endsWith(reason);
    }

    @Test
    @Tag(EACH_CLIENT)
    void aBalanceSurvivesTheSameWithExactlyOnce() throws Exception {
        properties.put("processing.guarantee", "exactly_once_v2");
        aBalanceSurvivesForgeriesRestoresAndTheRevocationOfItsKey();
    }

    @Test
    void aBalanceSurvivesForgeriesRestoresAndTheRevocationOfItsKey() throws Exception {
        var payer = producer(key);
        pay(payer, in, "100");
        pay(plainProducer(), in, "1000000");
        KafkaStreams first = start(sums());
        assertThat(balances(1)).containsExactly("100");
        pay(plainProducer(), id + "-again-repartition", "1000000");
        pay(payer, in, "20");
        assertThat(balances(2)).containsExactly("100", "120");
        first.close();
        assertThat(reasons()).containsExactly(Reason.UNSIGNED, Reason.UNSIGNED);

        SigningKey old = service;
        revoke(old);
        replaceKey();
        KafkaStreams second = start(sums());
        assertStoppedAt(Reason.REVOKED_KEY);
        second.close();

        // Only the commits of the first start know this for a replay.
        forge(in, 0, readPlain(in).get(0));
        pay(payer, in, "3");
        String changelog = id + "-sums-changelog";
        long end = readPlain(changelog).stream()
                .mapToLong(record -> record.offset() + 1)
                .max()
                .orElseThrow();
        assertThat(resign(changelog, "--accept-revoked", old.verifyingKey().id(), "--below", "0=" + end)
                        .out())
                .contains("signed again: 2");
        start(sums());
        assertThat(balances(1)).containsExactly("123");
        assertThat(reasons()).endsWith(Reason.REPLAY);
        assertThat(audit(changelog).status()).isZero();
    }

    @Test
    void recordsBetweenTwoStagesAreNotDroppedForAFaultInTheRing() throws Exception {
        SigningKey narrow = SigningKey.generate();
        trust(narrow, "active", out);
        properties.put("sporf.kafka.key", narrow);
        pay(producer(key), in, "100");
        start(sums());
        assertThat(failure.get()).hasStackTraceContaining("KEY_NOT_TRUSTED_FOR_TOPIC");
    }

    private Topology globalTable() {
        var builder = new StreamsBuilder();
        builder.globalTable(in, Materialized.as(Stores.inMemoryKeyValueStore("rates")));
        return builder.build();
    }

    @Test
    void aGlobalStoreIsNeitherKeptUpNorRestoredPastARejectedRecord() throws Exception {
        var producer = producer(key);
        pay(producer, in, "1");
        pay(producer, in, "2");
        KafkaStreams streams = start(globalTable());
        var rates = streams.store(StoreQueryParameters.fromNameAndType("rates", QueryableStoreTypes.keyValueStore()));
        assertThat(rates.get("alice")).isEqualTo("2");

        forge(in, 0, readPlain(in).get(0));
        assertStoppedAt(Reason.REPLAY);
        streams.close();
        assertThatThrownBy(() -> start(globalTable())).hasStackTraceContaining("REPLAY");
    }

    @Test
    void aRestoreWaitsForAKeyThatTheRingLacks() throws Exception {
        SigningKey late = SigningKey.generate();
        String changelog = id + "-sums-changelog";
        broker.createTopic(changelog, 1, Map.of("cleanup.policy", "compact"));
        pay(producer(late), changelog, "120");
        pay(producer(key), in, "3");
        start(sums());
        await(() -> reasons().contains(Reason.UNKNOWN_KEY));
        trust(late, "active", "*");
        assertThat(balances(1)).containsExactly("123");
    }

    @Test
    void aSetUpThatWouldNotVerifyDoesNotStart() {
        properties.put("state.dir", dir.resolve("state").toString());
        var early = new SporfClientSupplier(properties);
        var alone = closing(early.getProducer(config()));
        assertThatThrownBy(() -> alone.send(new ProducerRecord<>(out, new byte[1])))
                .hasMessageContaining("verifies nothing");
        properties.put("group.protocol", "streams");
        assertThatThrownBy(() -> new KafkaStreams(sums(), properties)).hasStackTraceContaining("verifies nothing");
        assertThatThrownBy(() -> new KafkaStreams(sums(), properties, early))
                .hasStackTraceContaining("verifies nothing");

        properties.put("state.dir", dir.resolve("other").toString());
        var handWritten = new DefaultKafkaClientSupplier() {
            @Override
            public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
                config.keySet().removeIf(name -> name.startsWith("sporf."));
                return SigningProducer.builder(key).build(config);
            }
        };
        assertThatThrownBy(() -> new KafkaStreams(sums(), properties, handWritten))
                .hasStackTraceContaining("must get its clients from");

        assertThatThrownBy(() -> new SporfClientSupplier().getAdmin(config()))
                .hasMessageContaining("whole configuration");
        properties.remove("sporf.kafka.key-ring");
        assertThatThrownBy(() -> new SporfClientSupplier(properties))
                .hasMessageContaining("needs sporf.kafka.key-ring");
    }
}
