package dev.sporf.messaging.kafka;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.sporf.KeyId;
import dev.sporf.KeyRing;
import dev.sporf.KeyRingFile;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import dev.sporf.messaging.kafka.TopicState.Extent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Signs a compacted topic again under another key: it appends a copy of each record that verifies, in order, and
 * then deletes all that came before the copies. A record that does not verify is never signed.
 *
 * <p>Each partition's copies are one transaction, so a run that fails at any point leaves every key's last value as it
 * was, and can be repeated. Nothing else may write to the topic meanwhile. Memory grows only with the records that
 * are dropped. Not thread-safe.
 */
public final class TopicResigner {
    /** The most that a broker allows by default. */
    private static final int TRANSACTION_MILLIS = 15 * 60_000;

    private static final Duration POLL = Duration.ofMillis(100);

    private final String topic;
    private final KeyRingFile ring;
    private final SigningKey key;
    private final Map<KeyId, VerifyingKey> accepted = new HashMap<>();

    /** Tracing headers that some record covers, which a producer would not unless it is told to. */
    private final Set<String> tracing = new HashSet<>();

    private Map<Integer, Long> limits = Map.of();
    private long droppable;

    private record Place(int partition, long offset) {
        Place(ConsumerRecord<?, ?> record) {
            this(record.partition(), record.offset());
        }
    }

    /**
     * How a run ended.
     *
     * @param done false if rejected records stopped it before it wrote anything
     * @param verified how many records passed, and were signed again if it is done
     * @param rejected how many did not, and were deleted if it is done
     */
    public record Result(boolean done, long verified, long rejected) {}

    private TopicResigner(String topic, KeyRingFile ring, SigningKey key) {
        this.topic = Objects.requireNonNull(topic, "topic");
        this.ring = Objects.requireNonNull(ring, "ring");
        this.key = Objects.requireNonNull(key, "key");
    }

    /** Starts to configure a run. The ring judges the records, and must trust {@code key} for the topic. */
    public static TopicResigner of(String topic, KeyRingFile ring, SigningKey key) {
        return new TopicResigner(topic, ring, key);
    }

    /** Takes the word of a key that the ring has revoked. A thief could sign just as well, so it needs {@link #below}. */
    public TopicResigner acceptRevoked(VerifyingKey revoked) {
        if (!ring.isRevoked(revoked.id())) {
            throw new IllegalArgumentException("the ring has not revoked key " + revoked.id());
        }
        accepted.put(revoked.id(), revoked);
        return this;
    }

    /** Takes a revoked key's word only below each partition's offset here, and not at all in other partitions. */
    public TopicResigner below(Map<Integer, Long> offsets) {
        limits = Map.copyOf(offsets);
        return this;
    }

    /**
     * Goes on in spite of up to this many rejected records, and deletes them. Take the number from an earlier run, so
     * that a ring which lacks a key cannot empty the topic. What compaction deleted in their favour stays lost.
     */
    public TopicResigner dropRejected(long count) {
        if (count < 0) {
            throw new IllegalArgumentException("the number of records to drop is negative: " + count);
        }
        droppable = count;
        return this;
    }

    /**
     * Checks the whole topic, with a consumer's configuration, and then signs it. The listener gets each rejected
     * record once, before anything is written.
     *
     * @throws IllegalArgumentException if the topic is not compacted, the ring does not trust the key for it, or a
     *     revoked key is accepted without offsets or past a partition's end
     * @throws KafkaException if it cannot finish
     */
    public Result run(Map<String, ?> config, RejectionHandler listener) {
        if (!ring.maySign(key.verifyingKey(), topic)) {
            throw new IllegalArgumentException(
                    "the ring does not trust the new key, " + key.verifyingKey().id() + ", for topic " + topic);
        }
        Map<String, Object> settings = KafkaClients.bystander(config, IsolationLevel.READ_COMMITTED);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        TopicState state = settledState(settings);
        check(state);
        Set<Place> dropped = new HashSet<>();
        Reading trial = new Reading(settings, rejection -> {
            if (dropped.size() < droppable) {
                dropped.add(new Place(rejection.record()));
            }
            listener.rejected(rejection);
        });
        state.extents().forEach(extent -> trial.read(extent, this::noteTracing));
        if (trial.rejected > droppable) {
            return new Result(false, trial.verified, trial.rejected);
        }
        long copied = 0;
        try (Producer<byte[], byte[]> producer = producer(settings)) {
            producer.initTransactions();
            for (Extent extent : state.extents()) {
                copied += copy(extent, settings, producer, dropped);
            }
        }
        TopicStart.move(topic, state.extents().stream().collect(toMap(Extent::partition, Extent::end)), settings);
        return new Result(true, copied, trial.rejected);
    }

    /** A run that was killed has left its transaction open, and a new producer of the same id aborts that. */
    private TopicState settledState(Map<String, Object> settings) {
        TopicState state = TopicState.describe(topic, settings);
        if (!state.cleanup().compacts()) {
            throw new IllegalArgumentException(topic + " is not compacted, so its readers would act on each copy too");
        }
        if (state.extents().stream().allMatch(extent -> extent.end() == extent.highWatermark())) {
            return state;
        }
        try (Producer<byte[], byte[]> producer = producer(settings)) {
            producer.initTransactions();
        }
        return TopicState.describe(topic, settings);
    }

    private void check(TopicState state) {
        Map<Integer, Long> ends = new TreeMap<>();
        for (Extent extent : state.extents()) {
            if (extent.end() != extent.highWatermark()) {
                throw busy(extent);
            }
            ends.put(extent.partition().partition(), extent.end());
        }
        if (!accepted.isEmpty() && limits.isEmpty()) {
            String offsets = ends.entrySet().stream().map(Object::toString).collect(joining(","));
            throw new IllegalArgumentException("say below which offsets to accept a revoked key, or a thief's records"
                    + " would be signed too. If nobody else ever had the key, give the topic's ends: " + offsets);
        }
        limits.forEach((partition, limit) -> {
            Long end = ends.get(partition);
            if (end == null) {
                throw new IllegalArgumentException(topic + " has no partition " + partition);
            }
            // No earlier end is past the present one, and such a slip would let every record of a thief in.
            if (limit < 0 || limit > end) {
                throw new IllegalArgumentException(
                        "partition " + partition + " ends at offset " + end + ", so it never ended at " + limit);
            }
        });
    }

    private static KafkaException busy(Extent extent) {
        return new KafkaException("something is writing to " + extent.partition() + "; stop it, and run this again");
    }

    private Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        Map<String, Object> config = KafkaClients.producerBeside(settings);
        Object id = settings.get(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id != null ? id : "sporf-resign-" + topic);
        config.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_MILLIS);
        return SigningProducer.builder(key)
                .coverHeaders(tracing.toArray(String[]::new))
                .signingAll()
                .create(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /**
     * Verifies the records again as it copies them, since a broker need not give the same ones twice. Both verdicts must
     * be good: a replay looks genuine once compaction has taken its original.
     */
    private long copy(
            Extent extent, Map<String, Object> settings, Producer<byte[], byte[]> producer, Set<Place> dropped) {
        Reading reading = new Reading(settings, rejection -> {
            if (!dropped.contains(new Place(rejection.record()))) {
                throw new KafkaException("a record verified at first, and then did not: " + rejection);
            }
        });
        Copies copies = new Copies();
        producer.beginTransaction();
        try {
            reading.read(extent, record -> {
                if (!dropped.contains(new Place(record))) {
                    copies.count++;
                    copies.last = producer.send(copyOf(record));
                }
            });
            producer.flush();
            // Another writer's record among the copies would be hidden by an older value.
            if (copies.last != null
                    && TopicState.await(copies.last, "write to " + extent.partition())
                                    .offset()
                            != extent.end() + copies.count - 1) {
                throw busy(extent);
            }
        } catch (RuntimeException e) {
            try {
                producer.abortTransaction();
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        producer.commitTransaction();
        return copies.count;
    }

    private static final class Copies {
        long count;

        @Nullable
        Future<RecordMetadata> last;
    }

    private static Coverage coverageOf(ConsumerRecord<?, ?> record) {
        return Objects.requireNonNull(Objects.requireNonNull(Receipt.in(record.headers())).verified)
                .coverage();
    }

    private void noteTracing(ConsumerRecord<?, ?> record) {
        for (Header header : record.headers()) {
            if (HeaderNames.isTracing(header.key()) && coverageOf(record).lists(header.key())) {
                tracing.add(header.key());
            }
        }
    }

    /** The new signature covers just the headers that the old one did. */
    private ProducerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> record) {
        Coverage coverage = coverageOf(record);
        List<Header> headers = new ArrayList<>();
        for (Header header : record.headers()) {
            if (coverage.lists(header.key())) {
                headers.add(header);
            } else if (!tracing.contains(header.key())) {
                headers.add(new UncoveredHeader(header.key(), header.value()));
            }
        }
        return new ProducerRecord<>(
                record.topic(), record.partition(), record.timestamp(), record.key(), record.value(), headers);
    }

    /** One pass, through a consumer whose ring has not revoked the accepted keys. */
    private final class Reading implements KeyRing {
        long verified;
        long rejected;

        private final Map<String, Object> settings;
        private final RejectionHandler listener;

        Reading(Map<String, Object> settings, RejectionHandler listener) {
            this.settings = settings;
            this.listener = listener;
        }

        @Override
        public Optional<VerifyingKey> find(KeyId id) {
            return Optional.ofNullable(accepted.get(id)).or(() -> ring.find(id));
        }

        @Override
        public boolean isRevoked(KeyId id) {
            return ring.isRevoked(id);
        }

        void read(Extent extent, Consumer<ConsumerRecord<byte[], byte[]>> each) {
            TopicTrust trust = (signer, name) -> accepted.containsKey(signer.id()) || ring.maySign(signer, name);
            var builder = VerifyingConsumer.builder(this, trust, rejection -> reject(rejection, extent))
                    .quarantine(Duration.ZERO, rejection -> {});
            try (var consumer = builder.create(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                consumer.assign(List.of(extent.partition()));
                consumer.seek(extent.partition(), extent.start());
                long movedAt = System.nanoTime();
                for (long position = extent.start(); position < extent.end(); ) {
                    consumer.poll(POLL).forEach(record -> take(record, extent, each));
                    long before = position;
                    position = consumer.position(extent.partition());
                    if (position > before) {
                        movedAt = System.nanoTime();
                    } else if (System.nanoTime() - movedAt
                            > consumer.commits().defaultTimeout.toNanos()) {
                        throw new TimeoutException("the broker stopped sending " + extent.partition());
                    }
                }
            }
        }

        private void take(
                ConsumerRecord<byte[], byte[]> record, Extent extent, Consumer<ConsumerRecord<byte[], byte[]>> each) {
            if (record.offset() >= extent.end()) {
                throw busy(extent);
            }
            KeyId author = VerifyingConsumer.author(record).orElseThrow().id();
            long limit = limits.getOrDefault(record.partition(), 0L);
            if (accepted.containsKey(author) && record.offset() >= limit) {
                String why = "key " + author + " is revoked, and is accepted only below offset " + limit;
                reject(new Rejection(record, new Refusal(Reason.REVOKED_KEY, why)), extent);
            } else {
                verified++;
                each.accept(record);
            }
        }

        private void reject(Rejection rejection, Extent extent) {
            if (rejection.record().offset() >= extent.end()) {
                throw busy(extent);
            }
            // These say nothing against the record, which must not be deleted for them.
            if (rejection.reason() == Reason.KEY_RING_FAILED || rejection.reason() == Reason.INTERNAL_ERROR) {
                throw new KafkaException(
                        "cannot judge " + rejection, rejection.cause().orElse(null));
            }
            rejected++;
            listener.rejected(rejection);
        }
    }
}
