package dev.sporf.messaging.kafka;

import dev.sporf.messaging.kafka.RecordVerifier.Verdict;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Turns what Kafka polled into what the application gets. Not thread-safe.
 *
 * <p>Kafka's position is already past the whole poll. However {@link #screen} ends, each partition's
 * position is put back at its first record that was neither delivered nor taken by the handler. No
 * record is kept for a later poll, so commits, seeks and rebalances need no help from us.
 */
final class Screening<K, V> {
    /** After a seek, Kafka checks the position with the broker, which may be down. */
    private static final Duration POSITION_TIMEOUT = Duration.ofSeconds(1);

    private final Consumer<?, ?> consumer;
    private final RecordVerifier verifier;
    private final RecordDecoder<K, V> decoder;
    private final RejectionHandler handler;
    private final Predicate<String> reportOnly;

    /** Failures that wait for a later poll, because the one that met them had records to return. */
    private final Deque<Stop> stops = new ArrayDeque<>();

    private record Stop(TopicPartition partition, long offset, RuntimeException failure) {}

    Screening(
            Consumer<?, ?> consumer,
            RecordVerifier verifier,
            RecordDecoder<K, V> decoder,
            RejectionHandler handler,
            Predicate<String> reportOnly) {
        this.consumer = consumer;
        this.verifier = verifier;
        this.decoder = decoder;
        this.handler = handler;
        this.reportOnly = reportOnly;
    }

    /** Throws a waiting failure, unless the application has since moved, paused or given up its partition. */
    void throwIfStopped() {
        for (Stop stop = stops.poll(); stop != null; stop = stops.poll()) {
            if (isStillAt(stop)) {
                throw stop.failure;
            }
        }
    }

    private boolean isStillAt(Stop stop) {
        try {
            return consumer.assignment().contains(stop.partition)
                    && !consumer.paused().contains(stop.partition)
                    && consumer.position(stop.partition, POSITION_TIMEOUT) == stop.offset;
        } catch (TimeoutException e) {
            return false; // Nothing is lost: the record fails again when it is next fetched.
        }
    }

    ConsumerRecords<K, V> screen(ConsumerRecords<ByteBuffer, ByteBuffer> polled) {
        Map<TopicPartition, List<ConsumerRecord<K, V>>> delivered = new LinkedHashMap<>();
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>(polled.nextOffsets());
        try {
            List<TopicPartition> partitions = List.copyOf(polled.partitions());
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> all = new ArrayList<>(polled.count());
            partitions.forEach(partition -> all.addAll(polled.records(partition)));
            List<Verdict> verdicts = verifier.verify(all);
            int first = 0;
            for (TopicPartition partition : partitions) {
                List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = polled.records(partition);
                List<ConsumerRecord<K, V>> passed =
                        screen(partition, records, verdicts.listIterator(first), nextOffsets);
                if (!passed.isEmpty()) {
                    delivered.put(partition, passed);
                }
                first += records.size();
            }
        } catch (Throwable e) {
            // An Error, say. Nothing will be returned, so all of it must come again.
            stops.clear();
            polled.partitions()
                    .forEach(partition ->
                            rewind(partition, polled.records(partition).get(0)));
            throw e;
        }
        if (delivered.isEmpty() && !stops.isEmpty()) {
            throw stops.remove().failure;
        }
        return new ConsumerRecords<>(delivered, nextOffsets);
    }

    private List<ConsumerRecord<K, V>> screen(
            TopicPartition partition,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            Iterator<Verdict> verdicts,
            Map<TopicPartition, OffsetAndMetadata> nextOffsets) {
        List<ConsumerRecord<K, V>> passed = new ArrayList<>(records.size());
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            try {
                admit(record, verdicts.next(), passed);
            } catch (RuntimeException e) {
                nextOffsets.put(partition, rewind(partition, record));
                stops.add(new Stop(partition, record.offset(), e));
                break;
            }
        }
        return passed;
    }

    private void admit(
            ConsumerRecord<ByteBuffer, ByteBuffer> record, Verdict verdict, List<ConsumerRecord<K, V>> passed) {
        try {
            passed.add(decoder.decode(record, verdict.author()));
        } catch (Refusal refusal) {
            report(new Rejection(RecordDecoder.BYTES.decode(record, null), refusal));
            if (reportOnly.test(record.topic())) {
                passed.add(decoder.decode(record, null));
            }
        }
    }

    private void report(Rejection rejection) {
        try {
            handler.rejected(rejection);
        } catch (RuntimeException e) {
            throw new UnhandledRejectionException(rejection, e);
        }
    }

    /** The seek must hold even if the handler was interrupted, and with group.protocol=consumer it waits. */
    private OffsetAndMetadata rewind(TopicPartition partition, ConsumerRecord<?, ?> record) {
        boolean interrupted = Thread.interrupted();
        try {
            // With a leader epoch the position would await validation, and a commit would leave it out.
            consumer.seek(partition, record.offset());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return new OffsetAndMetadata(record.offset(), record.leaderEpoch(), "");
    }
}
