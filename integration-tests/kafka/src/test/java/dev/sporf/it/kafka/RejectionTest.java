package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.TopicTrust;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

class RejectionTest extends BrokerTest {
    private final String topic = topic(1);

    @Test
    void badRecordsGoToTheHandlerWithOffsetAndCauseAndNeverToADeserializer() {
        var producer = producer(key);
        var plain = plainProducer();
        send(producer, topic, "first");
        send(plain, topic, "unsigned");
        submit(
                plain,
                new ProducerRecord<>(
                        topic,
                        null,
                        (String) null,
                        "forged",
                        readPlain(topic).get(0).headers()));
        plain.flush();
        send(producer(SigningKey.generate()), topic, "stranger's");
        send(producer, topic, "last");

        List<String> deserialized = new ArrayList<>();
        Deserializer<String> watching = (from, bytes) -> {
            deserialized.add(new StringDeserializer().deserialize(from, bytes));
            return deserialized.get(deserialized.size() - 1);
        };
        var records = readToEnd(assigned(neverWaiting(verifying()).build(config(), watching, watching), topic));

        assertThat(values(records)).containsExactly("first", "last").isEqualTo(deserialized);
        assertThat(rejections)
                .extracting(rejection -> rejection.record().offset(), rejection -> rejection.reason())
                .containsExactly(
                        tuple(1L, Reason.UNSIGNED), tuple(2L, Reason.BAD_SIGNATURE), tuple(3L, Reason.UNKNOWN_KEY));
        assertThat(rejections.get(1).record().value()).asString().isEqualTo("forged");
        assertThat(rejections.get(0)).hasToString(topic + "-0 at offset 1: UNSIGNED: the record has no signature");
    }

    @Test
    void nullAndEmptySurviveAndCannotBeSwapped() {
        var producer = producer(key);
        submit(producer, new ProducerRecord<>(topic, null, "k", null, List.of(header("type", null))));
        submit(producer, new ProducerRecord<>(topic, null, (String) null, "", List.of(header("type", ""))));
        producer.flush();
        var plain = plainProducer();
        var signed = readPlain(topic);
        submit(plain, new ProducerRecord<>(topic, null, "k", "", signed.get(0).headers()));
        submit(
                plain,
                new ProducerRecord<>(
                        topic, null, (String) null, null, signed.get(1).headers()));
        plain.flush();

        assertThat(readVerified(verifying(), topic))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("k", null), tuple(null, ""));
        assertThat(reasons()).containsExactly(Reason.BAD_SIGNATURE, Reason.BAD_SIGNATURE);
    }

    @Test
    void aKeySpeaksOnlyForItsTopics() {
        String other = topic(1);
        var producer = producer(key);
        send(producer, topic, "mine");
        send(producer, other, "not mine");
        var builder = VerifyingConsumer.builder(
                KeyRing.of(key.verifyingKey()),
                TopicTrust.of(Map.of(key.verifyingKey(), Set.of(topic))),
                rejections::add);

        assertThat(values(readVerified(builder, topic))).containsExactly("mine");
        assertThat(readVerified(builder, other)).isEmpty();
        assertThat(reasons()).containsExactly(Reason.KEY_NOT_TRUSTED_FOR_TOPIC);
    }

    @Test
    void reportOnlyDeliversWhatItReportsInItsOwnTopicsAlone() {
        send(plainProducer(), topic, "unsigned");
        send(producer(key), topic, "signed");

        assertThat(readVerified(verifying().reportOnly(topic), topic))
                .extracting(ConsumerRecord::value, VerifyingConsumer::author)
                .containsExactly(tuple("unsigned", Optional.empty()), tuple("signed", Optional.of(key.verifyingKey())));
        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
        assertThat(values(readVerified(verifying().reportOnly("another"), topic)))
                .containsExactly("signed");
    }
}
