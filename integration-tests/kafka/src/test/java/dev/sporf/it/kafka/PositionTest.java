package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.kafka.UnhandledRejectionException;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No record is skipped or committed past when the application's code throws. */
class PositionTest extends BrokerTest {
    private static final Deserializer<Integer> NUMBERS = (topic, bytes) -> Integer.valueOf(new String(bytes, UTF_8));

    private final String topic = topic(2);
    private final TopicPartition first = new TopicPartition(topic, 0);

    private void sendTo(int partition, SigningKey signer, String... values) {
        try (var producer = producer(signer)) {
            for (String value : values) {
                submit(producer, new ProducerRecord<>(topic, partition, null, value));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThrowingDeserializerActsAsInKafkasOwnConsumer(boolean verify) {
        sendTo(0, key, "1", "two", "3");
        Consumer<String, Integer> consumer = assigned(
                verify
                        ? verifying().build(config(), new StringDeserializer(), NUMBERS)
                        : new KafkaConsumer<>(config(), new StringDeserializer(), NUMBERS),
                topic);

        ConsumerRecords<String, Integer> before;
        do {
            before = consumer.poll(POLL);
        } while (before.isEmpty());
        assertThat(values(before.records(first))).containsExactly(1);
        assertThat(before.nextOffsets().get(first).offset()).isEqualTo(1);
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> read(consumer, 1))
                    .isInstanceOfSatisfying(RecordDeserializationException.class, e -> {
                        assertThat(e.offset()).isEqualTo(1);
                        assertThat(UTF_8.decode(e.valueBuffer().duplicate()).toString())
                                .isEqualTo("two");
                    });
            assertThat(consumer.position(first)).isEqualTo(1);
        }
        consumer.seek(first, 2);
        assertThat(values(read(consumer, 1))).containsExactly(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void automaticCommitsStopAtARecordWhoseHandlerThrows(String protocol) {
        sendTo(0, key, "before");
        sendTo(0, SigningKey.generate(), "bad");
        sendTo(0, key, "after");
        Map<String, Object> config =
                config("group.id", topic, "group.protocol", protocol, "auto.commit.interval.ms", 1);
        Consumer<String, String> consumer = closing(verifying(rejection -> {
                    throw new IllegalStateException("the audit log is down");
                })
                .build(config));
        consumer.subscribe(List.of(topic));
        assertThat(values(read(consumer, 1))).containsExactly("before");
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> read(consumer, 1))
                    .hasRootCauseMessage("the audit log is down")
                    .isInstanceOfSatisfying(
                            UnhandledRejectionException.class,
                            e -> assertThat(e.offset()).isEqualTo(1));
        }
        consumer.close();

        Consumer<String, String> successor = closing(neverWaiting(verifying()).build(config));
        assertThat(successor.committed(Set.of(first)).get(first).offset()).isEqualTo(1);
        successor.subscribe(List.of(topic));
        assertThat(values(read(successor, 1))).containsExactly("after");
        assertThat(rejections).hasSize(1);
    }

    @Test
    void aHandlerCanHoldOnePartitionUntilAKeyArrives() {
        SigningKey late = SigningKey.generate();
        sendTo(0, late, "early");
        sendTo(0, key, "behind it");
        sendTo(1, key, "elsewhere");
        List<VerifyingKey> known = new ArrayList<>(List.of(key.verifyingKey()));
        Consumer<String, String> consumer = assigned(
                VerifyingConsumer.builder(id -> KeyRing.of(known).find(id), (signer, name) -> true, rejection -> {
                            throw new IllegalStateException(rejection.reason().name());
                        })
                        .build(config()),
                topic);

        List<String> seen = new ArrayList<>();
        assertThatThrownBy(() -> {
                    while (seen.size() < 3) {
                        seen.addAll(values(read(consumer, 1)));
                    }
                })
                .hasRootCauseMessage("UNKNOWN_KEY");
        assertThat(seen).isSubsetOf("elsewhere");
        known.add(late.verifyingKey());
        seen.addAll(values(readToEnd(consumer)));
        assertThat(seen)
                .containsExactlyInAnyOrder("early", "behind it", "elsewhere")
                .containsSubsequence("early", "behind it");
    }

    @Test
    @Tag(EACH_CLIENT)
    void aSeekCancelsAFailureThatWasWaitingToBeThrown() {
        sendTo(0, key, "1", "two", "3");
        var consumer = assigned(verifying().build(config(), new StringDeserializer(), NUMBERS), topic);
        assertThat(values(read(consumer, 1))).containsExactly(1);
        consumer.seek(first, 2);
        assertThat(values(read(consumer, 1))).containsExactly(3);
    }

    @Test
    void afterAnErrorTheWholePollComesAgain() {
        sendTo(0, key, "a");
        sendTo(0, SigningKey.generate(), "bad");
        AtomicBoolean failed = new AtomicBoolean();
        Consumer<String, String> consumer = assigned(
                neverWaiting(verifying(rejection -> {
                            if (!failed.getAndSet(true)) {
                                throw new StackOverflowError();
                            }
                        }))
                        .build(config()),
                topic);

        assertThatThrownBy(() -> readToEnd(consumer)).isInstanceOf(StackOverflowError.class);
        assertThat(values(readToEnd(consumer))).containsExactly("a");
    }

    @Test
    void aHandlerCannotCommitPastRecordsThatAreNotYetDelivered() {
        sendTo(0, SigningKey.generate(), "bad");
        sendTo(0, key, "undelivered");
        AtomicReference<Consumer<String, String>> consumer = new AtomicReference<>();
        consumer.set(assigned(
                verifying(rejection -> consumer.get().commitSync())
                        .build(config("group.id", topic, "enable.auto.commit", false)),
                topic));

        assertThatThrownBy(() -> read(consumer.get(), 1)).rootCause().hasMessageContaining("inside poll");
        assertThat(consumer.get().committed(Set.of(first)).get(first)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aCommitStraightAfterAStoppedPollIncludesItsPartition(String protocol) {
        sendTo(0, key, "1", "two", "3");
        Map<String, Object> config = config("group.id", topic, "group.protocol", protocol, "enable.auto.commit", false);
        var consumer = assigned(verifying().build(config, new StringDeserializer(), NUMBERS), topic);
        assertThat(values(read(consumer, 1))).containsExactly(1);
        consumer.commitSync();
        assertThat(consumer.committed(Set.of(first)).get(first).offset()).isEqualTo(1);
    }
}
