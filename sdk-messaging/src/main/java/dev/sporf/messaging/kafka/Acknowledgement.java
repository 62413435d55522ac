package dev.sporf.messaging.kafka;

import dev.sporf.internal.threads.Faults;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** The future that {@code send} returns. It tells the interceptors, the callback and its waiters, once and in that order. */
final class Acknowledgement extends CompletableFuture<RecordMetadata> {
    private static final System.Logger LOG = System.getLogger(SigningProducer.class.getName());

    private final String topic;
    private final int partition;
    private final @Nullable Callback callback;
    private final List<? extends ProducerInterceptor<?, ?>> interceptors;
    private @Nullable RecordHeaders headers;
    private @Nullable Lane lane;
    private @Nullable Stamp stamp;

    /** Kafka can both throw from {@code send} and call back later. */
    private final AtomicBoolean answered = new AtomicBoolean();

    Acknowledgement(
            ProducerRecord<?, ?> record,
            @Nullable Callback callback,
            List<? extends ProducerInterceptor<?, ?>> interceptors) {
        this.topic = record.topic();
        this.partition = record.partition() == null ? RecordMetadata.UNKNOWN_PARTITION : record.partition();
        this.callback = callback;
        this.interceptors = interceptors;
        noteHeaders(record);
    }

    /** Serializers add headers, which interceptors must hear of. Only the sender calls this, before it queues the record. */
    void noteHeaders(ProducerRecord<?, ?> record) {
        if (!interceptors.isEmpty()) {
            headers = new RecordHeaders(record.headers());
            headers.setReadOnly();
        }
    }

    /** Only the sender calls this, before it queues the record. */
    void reportTo(Lane lane, Stamp stamp) {
        this.lane = lane;
        this.stamp = stamp;
    }

    /** Whatever an interceptor or the callback throws, the rest are still told. */
    void answer(RecordMetadata metadata, @Nullable Exception failure) {
        if (answered.getAndSet(true)) {
            return;
        }
        try {
            if (lane != null && stamp != null) {
                lane.answered(stamp, failure != null);
            }
            try {
                tellInterceptors(metadata, failure);
            } finally {
                if (callback != null) {
                    callback.onCompletion(metadata, failure);
                }
            }
        } catch (Throwable e) {
            Faults.warn(LOG, "a record's interceptor or callback threw", e);
        } finally {
            if (failure == null) {
                Faults.complete(this, metadata);
            } else {
                Faults.fail(this, failure);
            }
        }
    }

    /** Answers for a record that has no offset. */
    void fail(Exception failure) {
        answer(noMetadata(), failure);
    }

    /** For a failure that {@code send} throws: interceptors hear of it, and the callback does not. */
    void thrown(Exception failure) {
        tellInterceptors(noMetadata(), failure);
    }

    private void tellInterceptors(RecordMetadata metadata, @Nullable Exception failure) {
        if (headers != null) {
            Plugins.tell(interceptors, metadata, (each, same) -> {
                if (KafkaClients.ACKNOWLEDGES_WITH_HEADERS) {
                    each.onAcknowledgement(same, failure, headers);
                } else {
                    each.onAcknowledgement(same, failure);
                }
            });
        }
    }

    private RecordMetadata noMetadata() {
        return new RecordMetadata(new TopicPartition(topic, partition), -1, -1, -1, -1, -1);
    }

    /** A send cannot be taken back. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }
}
