package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key that goes away, or is replaced, while records are being sent. */
class KeyTest extends BrokerTest {
    private final String topic = topic(1);

    @Test
    void recordsWaitInOrderForAKeyThatIsAway() throws Exception {
        GatedKey gated = new GatedKey(key).fail();
        var producer = producer(gated);
        List<Future<RecordMetadata>> futures = new ArrayList<>();
        numbers(0, 500).forEach(value -> futures.add(producer.send(new ProducerRecord<>(topic, value))));
        while (producer.stats().failed() < 503) {
            Thread.sleep(5);
        }
        assertThat(futures).noneMatch(Future::isDone);
        int before = gated.calls.get();
        gated.recover();
        send(producer, topic, "500");

        assertThat(values(readVerified(verifying(), topic))).isEqualTo(numbers(0, 501));
        assertThat(gated.calls.get() - before).as("calls to catch up").isLessThan(400);
    }

    @ParameterizedTest
    @CsvSource({"false, the HSM is down", "true, the key did not answer"})
    void aKeyThatStaysAwayFailsTheRecordAtTheDeliveryTimeout(boolean hangs, String message) {
        var producer = impatientProducer(hangs ? new GatedKey(key).stall() : new GatedKey(key).fail());
        List<Exception> heard = new CopyOnWriteArrayList<>();
        var future = producer.send(new ProducerRecord<>(topic, "lost"), (metadata, e) -> heard.add(e));

        assertThatThrownBy(future::get)
                .hasCauseInstanceOf(TimeoutException.class)
                .hasMessageContaining(message);
        assertThat(heard).hasSize(1).doesNotContainNull();
        assertThat(readPlain(topic)).isEmpty();
    }

    @Test
    void aRotationRescuesWhatWaitsForADeadKey() throws Exception {
        var producer = producer(new GatedKey(SigningKey.generate()).fail());
        var future = producer.send(new ProducerRecord<>(topic, "saved"));
        while (producer.stats().failed() == 0) {
            Thread.sleep(5);
        }
        producer.rotate(key);
        future.get();

        assertThat(values(readVerified(verifying(), topic))).containsExactly("saved");
    }

    @Test
    void oneRotationReachesEveryProducerPresentAndFuture() {
        var builder = SigningProducer.builder(SigningKey.generate());
        SigningProducer<String, String> one = closing(builder.build(config()));
        Producer<String, String> other = closing(builder.build(config()));
        send(one, topic, "old");
        one.rotate(key);
        send(one, topic, "one");
        send(other, topic, "other");
        send(closing(builder.build(config())), topic, "future");

        assertThat(values(readVerified(neverWaiting(verifying()), topic))).containsExactly("one", "other", "future");
        assertThat(reasons()).containsExactly(Reason.UNKNOWN_KEY);
    }

    @Test
    void aKeyThatSwitchesOrThrowsAnErrorWhileSigningSpoilsNoRecord() {
        List<SigningKey> keys = List.of(key, SigningKey.generate());
        AtomicInteger calls = new AtomicInteger();
        SigningKey unsteady = new SigningKey() {
            @Override
            public VerifyingKey verifyingKey() {
                return keys.get(calls.get() / 3 % 2).verifyingKey();
            }

            @Override
            public CompletableFuture<byte[]> sign(byte[] data) {
                int call = calls.incrementAndGet();
                if (call % 5 == 0) {
                    throw new OutOfMemoryError("thrown on purpose");
                }
                return keys.get(call / 3 % 2).sign(data);
            }
        };
        var producer = producer(unsteady);
        for (int from = 0; from < 200; from += 20) {
            send(producer, topic, numbers(from, from + 20).toArray(String[]::new));
        }

        KeyRing both = KeyRing.of(keys.stream().map(SigningKey::verifyingKey).toList());
        assertThat(values(
                        readVerified(VerifyingConsumer.builder(both, (signer, name) -> true, rejections::add), topic)))
                .isEqualTo(numbers(0, 200));
    }
}
