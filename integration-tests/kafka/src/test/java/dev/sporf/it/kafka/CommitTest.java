package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.messaging.kafka.Rejection.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commits that a consumer makes without being asked. */
class CommitTest extends BrokerTest {
    private final String topic = topic(1);
    private final TopicPartition partition = new TopicPartition(topic, 0);
    private final Map<String, Object> manual = config("group.id", topic, "enable.auto.commit", false);

    private OffsetAndMetadata commit() {
        try (var observer = verifying().build(manual)) {
            return observer.committed(Set.of(partition)).get(partition);
        }
    }

    @Test
    void anAutomaticCommitFallsDueInsideALongPoll() throws Exception {
        send(producer(key), topic, "a");
        Consumer<String, String> consumer =
                assigned(verifying().build(config("group.id", topic, "auto.commit.interval.ms", 200)), topic);
        read(consumer, 1);
        FutureTask<?> polling = new FutureTask<>(() -> consumer.poll(Duration.ofDays(1)));
        new Thread(polling).start();
        for (var seen = commit(); seen == null || seen.offset() < 1; seen = commit()) {
            Thread.sleep(20);
        }
        consumer.wakeup();

        assertThatThrownBy(polling::get).hasCauseInstanceOf(WakeupException.class);
    }

    @Test
    void unsubscribingCommitsNothingThatWasDelivered() {
        send(producer(key), topic, "abandoned");
        try (var consumer = verifying().build(config("group.id", topic, "auto.commit.interval.ms", 600_000))) {
            consumer.subscribe(List.of(topic));
            read(consumer, 1);
            consumer.unsubscribe();
        }

        assertThat(commit()).isNull();
    }

    @Test
    void rejectedRecordsAtTheEndArePassedOnlyOnceAllBeforeThemIsCommitted() {
        send(producer(key), topic, "a");
        send(plainProducer(), topic, "unsigned");
        try (Consumer<String, String> consumer = assigned(verifying().build(manual), topic)) {
            readToEnd(consumer);
            consumer.poll(POLL);
        }
        assertThat(commit()).isNull();

        try (Consumer<String, String> consumer = assigned(verifying().build(manual), topic)) {
            readToEnd(consumer);
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(1, "mine")));
        }
        assertThat(commit().offset()).isEqualTo(2);
        assertThat(commit().metadata()).isEqualTo("mine");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recordsThatASeekWentPastAreNotCommittedWithARejectedOne(boolean toEnd) {
        send(producer(key), topic, "a", "b");
        try (Consumer<String, String> consumer = assigned(verifying().build(manual), topic)) {
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(1)));
            if (toEnd) {
                consumer.seekToEnd(List.of());
            } else {
                consumer.seek(partition, 2);
            }
            assertThat(consumer.position(partition)).isEqualTo(2);
            send(plainProducer(), topic, "unsigned");
            readToEnd(consumer);
        }

        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
        assertThat(commit().offset()).isEqualTo(1);
    }

    @Test
    void aPartitionOfNothingButRejectedRecordsIsHandledOnce() {
        send(plainProducer(), topic, "unsigned");
        for (int start = 0; start < 2; start++) {
            try (Consumer<String, String> consumer = assigned(verifying().build(manual), topic)) {
                readToEnd(consumer);
            }
        }

        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
    }
}
