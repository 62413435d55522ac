package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionTest extends BrokerTest {
    private final String topic = topic(1);
    private final GatedKey gated = new GatedKey(key);
    private final Producer<String, String> producer = producer(gated, "transactional.id", topic);

    @BeforeEach
    void begin() {
        producer.initTransactions();
        producer.beginTransaction();
    }

    /** A commit returns before its markers are written, so this ends the topic with a record to wait for. */
    private List<String> committed() {
        send(producer(key), topic, "end");
        var consumer = assigned(verifying().<String, String>build(config()), topic);
        List<String> values = new CopyOnWriteArrayList<>();
        while (!values.remove("end")) {
            values.addAll(values(read(consumer, 1)));
        }
        assertThat(rejections).isEmpty();
        return values;
    }

    @Test
    void aCommitIncludesRecordsThatAreStillBeingSigned() {
        gated.stall();
        var future = producer.send(new ProducerRecord<>(topic, "0"));
        numbers(1, 50).forEach(value -> submit(producer, new ProducerRecord<>(topic, value)));
        Thread committer = Thread.currentThread();
        new Thread(() -> {
                    while (committer.getState() != Thread.State.TIMED_WAITING) {
                        Thread.onSpinWait();
                    }
                    gated.recover();
                })
                .start();
        producer.commitTransaction();

        assertThat(future).isDone();
        assertThat(committed()).isEqualTo(numbers(0, 50));
    }

    @Test
    void anAbortDoesNotWaitForTheKeyAndNothingLeaksIntoTheNextTransaction() {
        send(producer, topic, "at the broker");
        gated.stall();
        var future = producer.send(new ProducerRecord<>(topic, "with the key"));
        producer.abortTransaction();

        assertThat(future).isDone();
        assertThatThrownBy(future::get).hasCauseInstanceOf(TransactionAbortedException.class);
        producer.beginTransaction();
        gated.recover();
        send(producer, topic, "next");
        producer.commitTransaction();
        assertThat(committed()).containsExactly("next");
    }

    @Test
    void aSendThatIsWaitingForRoomDoesNotOutliveAnAbort() {
        send(producer, topic, "at the broker");
        gated.stall();
        submit(producer, new ProducerRecord<>(topic, "x".repeat(32 << 20)));
        FutureTask<?> late = new FutureTask<>(() -> producer.send(new ProducerRecord<>(topic, "late")));
        Thread sender = new Thread(late);
        sender.start();
        while (sender.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        producer.abortTransaction();

        assertThatThrownBy(late::get).hasCauseInstanceOf(IllegalStateException.class);
        producer.beginTransaction();
        gated.recover();
        send(producer, topic, "next");
        producer.commitTransaction();
        assertThat(committed()).containsExactly("next");
    }

    @Test
    void aSendThatWaitsThroughAnAbortAndABeginFails() throws Exception {
        producer.abortTransaction();
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        Serializer<String> slow = (name, value) -> {
            if (value.equals("late")) {
                entered.complete(null);
                released.join();
            }
            return value.getBytes(UTF_8);
        };
        Producer<String, String> other = closing(SigningProducer.builder(key)
                .build(config("transactional.id", newName()), new StringSerializer(), slow));
        other.initTransactions();
        other.beginTransaction();
        FutureTask<?> late = new FutureTask<>(() -> other.send(new ProducerRecord<>(topic, "late")));
        new Thread(late).start();
        entered.get();
        other.abortTransaction();
        other.beginTransaction();
        released.complete(null);

        assertThatThrownBy(late::get).hasCauseInstanceOf(IllegalStateException.class);
        send(other, topic, "next");
        other.commitTransaction();
        assertThat(committed()).containsExactly("next");
    }

    @Test
    void aRecordThatWasNotSignedStopsTheCommit() {
        producer.abortTransaction();
        var failing = impatientProducer(gated.fail(), "transactional.id", newName());
        failing.initTransactions();
        failing.beginTransaction();
        submit(failing, new ProducerRecord<>(topic, "lost"));

        assertThatThrownBy(failing::commitTransaction)
                .isInstanceOf(KafkaException.class)
                .hasRootCauseMessage("the HSM is down");
        assertThatThrownBy(failing::commitTransaction).hasMessageContaining("must be aborted");
        failing.abortTransaction();
        failing.beginTransaction();
        failing.commitTransaction();
        assertThat(committed()).isEmpty();
    }

    @Test
    void sendingOutsideATransactionThrowsAtOnce() {
        producer.commitTransaction();
        assertThatThrownBy(() -> submit(producer, new ProducerRecord<>(topic, "stray")))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aCallbackCannotEndTheTransaction() throws Exception {
        List<Throwable> thrown = new CopyOnWriteArrayList<>();
        producer.send(new ProducerRecord<>(topic, "a"), (metadata, e) -> {
                    thrown.add(catchThrowable(producer::abortTransaction));
                    thrown.add(catchThrowable(producer::commitTransaction));
                })
                .get();
        send(producer, topic, "b");
        producer.commitTransaction();

        assertThat(thrown).hasSize(2).allSatisfy(e -> assertThat(e).hasMessageContaining("inside a callback"));
        assertThat(committed()).containsExactly("a", "b");
    }

    @Test
    void aFencedProducerCommitsNothing() {
        send(producer, topic, "before");
        producer(key, "transactional.id", topic).initTransactions();
        submit(producer, new ProducerRecord<>(topic, "after"));

        assertThatThrownBy(producer::commitTransaction).isInstanceOf(KafkaException.class);
        assertThat(committed()).isEmpty();
    }

    @Test
    void nextOffsetsCommitWithTheOutputAndPassAHandledRejection() {
        String input = topic(1);
        send(producer(key), input, "good");
        send(plainProducer(), input, "unsigned");
        VerifyingConsumer<String, String> consumer = assigned(
                verifying(rejection -> {}).build(config("group.id", input, "enable.auto.commit", false)), input);
        TopicPartition partition = new TopicPartition(input, 0);
        while (consumer.position(partition) < 2) {
            ConsumerRecords<String, String> records = consumer.poll(POLL);
            records.forEach(record -> submit(producer, new ProducerRecord<>(topic, record.value() + "!")));
            producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
        }
        producer.commitTransaction();

        assertThat(committed()).containsExactly("good!");
        assertThat(consumer.committed(Set.of(partition)).get(partition).offset())
                .isEqualTo(2);
    }
}
