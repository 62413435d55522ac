package dev.sporf.messaging.kafka;

import static org.apache.kafka.clients.consumer.ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.RecordDeserializationException.DeserializationExceptionOrigin;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Runs deserializers as Kafka does, and leaves the raw record as it was. Thread-safe if they are. */
final class RecordDecoder<K, V> {
    /** For records that must not reach the application's deserializers. */
    static final RecordDecoder<byte[], byte[]> BYTES =
            new RecordDecoder<>(new ByteArrayDeserializer(), new ByteArrayDeserializer());

    private final Deserializer<K> keys;
    private final Deserializer<V> values;

    private RecordDecoder(Deserializer<K> keys, Deserializer<V> values) {
        this.keys = keys;
        this.values = values;
    }

    static <K, V> RecordDecoder<K, V> of(
            Plugins plugins, @Nullable Deserializer<K> keys, @Nullable Deserializer<V> values) {
        return new RecordDecoder<>(
                plugins.<Deserializer<K>>codec(
                        keys,
                        KEY_DESERIALIZER_CLASS_CONFIG,
                        Deserializer.class,
                        (codec, config) -> codec.configure(config, true)),
                plugins.<Deserializer<V>>codec(
                        values,
                        VALUE_DESERIALIZER_CLASS_CONFIG,
                        Deserializer.class,
                        (codec, config) -> codec.configure(config, false)));
    }

    /** Returns a record with a {@link Receipt}, or throws {@link RecordDeserializationException}. */
    ConsumerRecord<K, V> decode(ConsumerRecord<ByteBuffer, ByteBuffer> raw, @Nullable Verified verified) {
        Headers headers = Receipt.headers(raw, verified);
        Receipt receipt = Objects.requireNonNull(Receipt.in(headers));
        ConsumerRecord<K, V> record = new ConsumerRecord<>(
                raw.topic(),
                raw.partition(),
                raw.offset(),
                timestamp(raw, verified == null ? null : verified.stamp()),
                raw.timestampType(),
                raw.serializedKeySize(),
                raw.serializedValueSize(),
                decode(keys, DeserializationExceptionOrigin.KEY, raw, headers),
                decode(values, DeserializationExceptionOrigin.VALUE, raw, headers),
                headers,
                raw.leaderEpoch());
        receipt.delivered = record;
        return record;
    }

    /** Whoever copies a record can give it another timestamp, but only a broker can say that it set one itself. */
    private static long timestamp(ConsumerRecord<?, ?> raw, @Nullable Stamp stamp) {
        return stamp == null || raw.timestampType() == TimestampType.LOG_APPEND_TIME
                ? raw.timestamp()
                : stamp.timestamp();
    }

    private static <T> @Nullable T decode(
            Deserializer<T> deserializer,
            DeserializationExceptionOrigin part,
            ConsumerRecord<ByteBuffer, ByteBuffer> raw,
            Headers headers) {
        ByteBuffer bytes = part == DeserializationExceptionOrigin.KEY ? raw.key() : raw.value();
        try {
            return bytes == null ? null : deserializer.deserialize(raw.topic(), headers, bytes.duplicate());
        } catch (RuntimeException e) {
            TopicPartition partition = new TopicPartition(raw.topic(), raw.partition());
            throw new RecordDeserializationException(
                    part,
                    partition,
                    raw.offset(),
                    raw.timestamp(),
                    raw.timestampType(),
                    raw.key(),
                    raw.value(),
                    headers,
                    "cannot deserialize the " + part + " in " + partition + " at offset " + raw.offset()
                            + "; seek past the record to go on without it",
                    e);
        }
    }
}
