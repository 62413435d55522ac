package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.SigningProducer;
import java.util.List;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class RepublishTest extends BrokerTest {
    private final String topic = topic(1);
    private final String copies = topic(1);

    private Producer<byte[], byte[]> bytesProducer() {
        return closing(
                SigningProducer.builder(key).build(config(), new ByteArraySerializer(), new ByteArraySerializer()));
    }

    @Test
    void aMirroredRecordVerifiesOnlyThroughItsOwnAlias() {
        send(producer(key), topic, "order");
        var mirror = plainProducer();
        submit(mirror, copy(readPlain(topic).get(0), copies));
        mirror.flush();

        assertThat(values(readVerified(verifying().alias(topic, copies), copies)))
                .containsExactly("order");
        assertThat(readVerified(verifying(), copies)).isEmpty();
        assertThat(readVerified(verifying().alias(copies, topic).alias("other", copies), copies))
                .isEmpty();
        assertThat(reasons()).containsExactly(Reason.WRONG_TOPIC, Reason.WRONG_TOPIC);
    }

    @Test
    void aRepublishedRecordKeepsItsSignatureAndItsPlaceInTheOrder() {
        send(producer(key), topic, "second");
        var original = readVerified(verifying(), topic).get(0);
        GatedKey gated = new GatedKey(key).stall();
        var producer = producer(gated);
        submit(producer, new ProducerRecord<>(copies, "first"));
        submit(producer, copy(original, copies));
        gated.recover();
        producer.flush();

        var records = readVerified(verifying().alias(topic, copies), copies);
        assertThat(values(records)).containsExactly("first", "second");
        assertThat(signatureOf(records.get(1))).isEqualTo(signatureOf(original));
        assertThat(producer.stats().signed()).isEqualTo(1);
    }

    @Test
    void deadLetteringLaundersNeitherAnUnsignedRecordNorAStrangers() {
        send(plainProducer(), topic, "unsigned");
        send(producer(SigningKey.generate()), topic, "stranger's");
        var deadLetters = bytesProducer();
        readVerified(
                verifying(rejection -> {
                    var bad = rejection.record();
                    submit(deadLetters, new ProducerRecord<>(copies, null, bad.key(), bad.value(), bad.headers()));
                }),
                topic);
        deadLetters.flush();

        assertThat(readVerified(verifying().alias(topic, copies), copies)).isEmpty();
        assertThat(reasons()).containsExactly(Reason.UNSIGNED, Reason.UNKNOWN_KEY);
    }

    @Test
    void aRecordDeliveredUnderReportOnlyIsSignedOnlyIfTheApplicationRemovesTheMark() {
        send(plainProducer(), topic, "unsigned");
        var record = readVerified(verifying(rejection -> {}).reportOnly(topic), topic)
                .get(0);
        var producer = producer(key);
        submit(producer, copy(record, copies));
        record.headers().remove(SIGNATURE);
        submit(producer, copy(record, copies));
        producer.flush();

        assertThat(readVerified(verifying(), copies)).singleElement().matches(good -> good.offset() == 1);
        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
    }

    @Test
    void aValueChangedInPlaceIsSentAsChangedEvenIfSpringsHeaderCameWithIt() {
        var producer = producer(key);
        send(producer, topic, "secret");
        var retried = copy(readPlain(topic).get(0), topic);
        retried.headers().add(header("kafka_original-topic", topic));
        submit(producer, retried);
        producer.flush();
        var bytes = new ByteArrayDeserializer();
        var record = readToEnd(assigned(verifying().build(config(), bytes, bytes), topic))
                .get(1);
        System.arraycopy("******".getBytes(UTF_8), 0, record.value(), 0, 6);
        var redactor = bytesProducer();
        submit(redactor, new ProducerRecord<>(copies, null, record.key(), record.value(), record.headers()));
        redactor.flush();

        assertThat(values(readPlain(copies))).isEqualTo(List.of("******"));
    }
}
