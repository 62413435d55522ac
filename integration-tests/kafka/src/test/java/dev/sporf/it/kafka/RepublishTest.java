package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.SigningProducer;
import java.util.List;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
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
        readVerified(neverWaiting(verifying(RejectionHandler.sendingTo(deadLetters, copies))), topic);

        assertThat(readVerified(neverWaiting(verifying()).alias(topic, copies), copies))
                .isEmpty();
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
        send(producer(key), topic, "secret");
        var retried = readPlain(topic).get(0);
        retried.headers().add(header("kafka_original-topic", topic));
        forge(copies, 0, retried);
        var bytes = new ByteArrayDeserializer();
        var record = readToEnd(assigned(verifying().alias(topic, copies).build(config(), bytes, bytes), copies))
                .get(0);
        System.arraycopy("******".getBytes(UTF_8), 0, record.value(), 0, 6);
        String redacted = topic(1);
        var redactor = bytesProducer();
        submit(redactor, new ProducerRecord<>(redacted, null, record.key(), record.value(), record.headers()));
        redactor.flush();

        assertThat(values(readVerified(verifying(), redacted))).isEqualTo(List.of("******"));
    }

    @Test
    void aVerifiedRecordThatWasChangedIsSignedAnew() {
        var producer = producer(key);
        submit(producer, new ProducerRecord<>(topic, null, "k", "order", List.of(header("tenant", "a"))));
        producer.flush();
        var record = readVerified(verifying(), topic).get(0);
        submit(producer, new ProducerRecord<>(copies, null, "k", "invoice", record.headers()));
        submit(producer, new ProducerRecord<>(copies, null, "other key", "order", record.headers()));
        record.headers().add(header("tenant", "b"));
        submit(producer, copy(record, copies));
        record.headers().remove("tenant");
        submit(producer, copy(record, copies));
        producer.flush();

        assertThat(readVerified(verifying(), copies))
                .extracting(each -> each.key() + " " + each.value() + " " + headersOf(each))
                .containsExactly(
                        "k invoice [tenant=a]",
                        "other key order [tenant=a]",
                        "k order [tenant=a, tenant=b]",
                        "k order []");
    }

    @Test
    void signingAnewDoesNotLaunderAHeaderThatWasOnlyLetThrough() {
        send(producer(key), topic, "order");
        var tampered = readPlain(topic).get(0);
        tampered.headers().add(header("retry_topic-attempts", "9")).add(header("role", "admin"));
        forge(copies, 0, tampered);
        var record = readVerified(verifying().alias(topic, copies).allowUnverifiedHeaders("role"), copies)
                .get(0);
        String output = topic(1);
        var producer = producer(key);
        submit(producer, new ProducerRecord<>(output, null, "k", "invoice", record.headers()));
        producer.flush();

        assertThat(headersOf(readPlain(output).get(0))).containsExactly("retry_topic-attempts=9", "role=admin");
        assertThat(headersOf(readVerified(verifying(), output).get(0))).isEmpty();
    }

    @Test
    void aRejectedRecordIsNotSignedEvenIfItWasChanged() {
        send(producer(key), topic, "order");
        var genuine = readPlain(topic).get(0);
        var plain = plainProducer();
        submit(plain, new ProducerRecord<>(topic, null, "forged", "order", genuine.headers()));
        plain.flush();
        var bad = readVerified(verifying(rejection -> {}).reportOnly(topic), topic)
                .get(1);
        var producer = producer(key);
        submit(producer, new ProducerRecord<>(copies, null, "k", "changed", bad.headers()));
        producer.flush();

        assertThat(readVerified(verifying().alias(topic, copies), copies)).isEmpty();
        assertThat(reasons()).containsExactly(Reason.BAD_SIGNATURE);
    }

    @Test
    void aSignatureOfUnknownStandingIsPassedOnOnlyWhereItHolds() {
        var producer = producer(key);
        send(producer, topic, "order");
        var unchecked = readPlain(topic).get(0);

        for (var refused : List.of(
                new ProducerRecord<>(copies, null, unchecked.key(), "changed", unchecked.headers()),
                copy(unchecked, topic))) {
            assertThatThrownBy(() -> submit(producer, refused))
                    .isInstanceOf(KafkaException.class)
                    .hasMessageContaining("neither signed nor passed on");
        }
        submit(producer, copy(unchecked, copies));
        producer.flush();
        assertThat(readVerified(verifying().alias(topic, copies), copies))
                .extracting(BrokerTest::signatureOf)
                .containsExactly(signatureOf(unchecked));
    }

    @Test
    void aDeadLetterIsRedrivenByASignerButNotByACopier() {
        var producer = producer(key);
        send(producer, topic, "order");
        submit(producer, copy(readVerified(verifying(), topic).get(0), copies));
        producer.flush();
        var deadLetter = readVerified(verifying().alias(topic, copies), copies).get(0);
        submit(producer, copy(deadLetter, topic));
        producer.flush();
        forge(topic, 0, deadLetter);

        assertThat(values(readVerified(verifying(), topic))).containsExactly("order", "order");
        assertThat(reasons()).containsExactly(Reason.REPLAY);
    }
}
