package dev.sporf.messaging.kafka;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** A record that {@code send} accepted and that Kafka does not have yet. */
final class Outgoing {
    /** About what the signature and the objects around a record take. */
    static final int OVERHEAD_BYTES = 1024;

    final Acknowledgement acknowledgement;
    final long weight;

    private final Coverage coverage;
    private final @Nullable Integer partition;
    private final long timestamp;
    private final Serialized content;

    /** Null for a republished record. */
    private final @Nullable CompletableFuture<byte[]> signature;

    private volatile @Nullable KafkaException cancellation;

    Outgoing(
            Coverage coverage,
            @Nullable Integer partition,
            long timestamp,
            Serialized content,
            @Nullable CompletableFuture<byte[]> signature,
            Acknowledgement acknowledgement) {
        this.coverage = coverage;
        this.partition = partition;
        this.timestamp = timestamp;
        this.content = content;
        this.signature = signature;
        this.acknowledgement = acknowledgement;
        weight = OVERHEAD_BYTES + content.size();
    }

    /** Waits for the signature. Throws {@link KafkaException} if there is none, or after {@link #cancel}. */
    ProducerRecord<byte[], byte[]> awaitSigned() {
        Header[] headers = content.headers();
        KafkaException failure = null;
        if (signature != null) {
            try {
                headers = Arrays.copyOf(headers, headers.length + 1);
                headers[headers.length - 1] = new RecordHeader(Coverage.HEADER, coverage.header(signature.join()));
            } catch (CompletionException e) {
                failure = new KafkaException("the record was not signed: " + e.getCause(), e.getCause());
            }
        }
        KafkaException cancelled = cancellation;
        if (cancelled != null) {
            throw cancelled;
        }
        if (failure != null) {
            throw failure;
        }
        return new ProducerRecord<>(
                coverage.topic, partition, timestamp, content.key(), content.value(), Arrays.asList(headers));
    }

    /** Ends {@link #awaitSigned} without waiting for the key. */
    void cancel(KafkaException reason) {
        cancellation = reason;
        if (signature != null) {
            signature.completeExceptionally(reason);
        }
    }
}
