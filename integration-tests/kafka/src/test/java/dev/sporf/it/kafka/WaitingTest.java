package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A record that may be genuine is not passed over. */
class WaitingTest extends BrokerTest {
    private final String topic = topic(2);
    private final TopicPartition first = new TopicPartition(topic, 0);
    private final SigningKey late = SigningKey.generate();
    private volatile KeyRing ring = KeyRing.of(key.verifyingKey());

    private VerifyingConsumer.Builder builder() {
        return VerifyingConsumer.builder(id -> ring.find(id), (signer, name) -> true, rejections::add);
    }

    private void sendTo(int partition, SigningKey signer, String value) {
        try (var producer = producer(signer)) {
            submit(producer, new ProducerRecord<>(topic, partition, null, value));
        }
    }

    private void theKeyArrives() {
        ring = KeyRing.of(key.verifyingKey(), late.verifyingKey());
    }

    private static List<String> readUntilWaiting(VerifyingConsumer<String, String> consumer) {
        List<String> values = new ArrayList<>();
        while (consumer.waiting().isEmpty()) {
            consumer.poll(POLL).forEach(record -> values.add(record.value()));
        }
        return values;
    }

    private void waitsAndThenGivesEverythingToARestartedConsumer(String protocol) {
        sendTo(0, key, "before");
        sendTo(0, late, "early");
        sendTo(0, key, "behind it");
        Map<String, Object> config =
                config("group.id", topic, "group.protocol", protocol, "auto.commit.interval.ms", 5);
        try (VerifyingConsumer<String, String> consumer = builder().build(config)) {
            consumer.subscribe(List.of(topic));
            assertThat(readUntilWaiting(consumer)).containsExactly("before");
            sendTo(1, key, "elsewhere");
            assertThat(values(read(consumer, 1))).containsExactly("elsewhere");
            assertThat(consumer.waiting()).singleElement().matches(Rejection::mayBeGenuine);
            assertThat(consumer.paused()).isEmpty();
        }
        assertThat(reasons()).containsExactly(Reason.UNKNOWN_KEY);

        theKeyArrives();
        Consumer<String, String> restarted = closing(builder().build(config));
        restarted.subscribe(List.of(topic));
        assertThat(values(read(restarted, 2))).containsExactly("early", "behind it");
    }

    @Test
    @Tag(EACH_CLIENT)
    void aPartitionWaitsForAKeyWhileTheOthersFlow() {
        waitsAndThenGivesEverythingToARestartedConsumer("classic");
    }

    @Test
    void soItDoesWithTheNewGroupProtocol() {
        waitsAndThenGivesEverythingToARestartedConsumer("consumer");
    }

    @Test
    void oneLongPollOutlastsAFailingKeyRing() {
        sendTo(0, key, "a");
        ring = id -> {
            throw new IllegalStateException("the directory is down");
        };
        VerifyingConsumer<String, String> consumer = assigned(builder().build(config()), topic);
        assertThat(readUntilWaiting(consumer)).isEmpty();
        theKeyArrives();

        assertThat(values(consumer.poll(Duration.ofDays(1)).records(first))).containsExactly("a");
        assertThat(reasons()).containsExactly(Reason.KEY_RING_FAILED);
        assertThat(consumer.waiting()).isEmpty();
    }

    @Test
    void aNewerVersionWaitsUntilTheApplicationSeeksPastIt() {
        var plain = plainProducer();
        submit(plain, new ProducerRecord<>(topic, 0, "k", "v", List.of(new RecordHeader(SIGNATURE, new byte[] {3}))));
        plain.flush();
        sendTo(0, key, "behind it");
        VerifyingConsumer<String, String> consumer = assigned(builder().build(config()), topic);
        assertThat(readUntilWaiting(consumer)).isEmpty();
        assertThat(consumer.position(first)).isZero();
        consumer.seek(first, 1);

        assertThat(values(read(consumer, 1))).containsExactly("behind it");
        assertThat(reasons()).containsExactly(Reason.UNSUPPORTED_VERSION);
    }

    @Test
    void theApplicationsOwnPauseOutlastsTheWait() {
        sendTo(0, late, "early");
        VerifyingConsumer<String, String> consumer = assigned(builder().build(config()), topic);
        readUntilWaiting(consumer);
        consumer.pause(List.of(first));
        theKeyArrives();

        assertThat(consumer.poll(Duration.ofMillis(200))).isEmpty();
        assertThat(consumer.paused()).containsExactly(first);
        consumer.resume(List.of(first));
        assertThat(values(read(consumer, 1))).containsExactly("early");
    }

    @Test
    void aQuarantineKeepsWhatItLetsThePartitionPass() {
        var strangers = producer(late);
        var known = producer(key);
        for (String value : numbers(0, 3)) {
            for (var producer : List.of(strangers, known)) {
                submit(producer, new ProducerRecord<>(topic, 0, null, value));
                producer.flush();
            }
        }
        String quarantine = topic(1);
        var bytes = new ByteArraySerializer();
        var keeper = RejectionHandler.sendingTo(closing(new KafkaProducer<>(config(), bytes, bytes)), quarantine);
        VerifyingConsumer<String, String> consumer =
                assigned(builder().quarantine(Duration.ofMillis(200), keeper).build(config()), topic);
        assertThat(readUntilWaiting(consumer)).isEmpty();

        // The three share one wait, so one poll gets past them all.
        assertThat(values(read(consumer, 1))).isEqualTo(numbers(0, 3));
        theKeyArrives();
        assertThat(values(readVerified(builder().alias(topic, quarantine), quarantine)))
                .isEqualTo(numbers(0, 3));
    }

    @Test
    void aQuarantineThatFailsLetsNothingPass() {
        sendTo(0, late, "early");
        var builder = builder().quarantine(Duration.ZERO, rejection -> {
            throw new IllegalStateException("the disk is full");
        });
        Consumer<String, String> consumer = assigned(builder.build(config()), topic);

        assertThatThrownBy(() -> read(consumer, 1)).hasRootCauseMessage("the disk is full");
        assertThat(consumer.position(first)).isZero();
    }
}
