package dev.sporf.messaging.kafka;

import static org.apache.kafka.clients.producer.ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Runs the application's serializers. Thread-safe if they are. */
final class RecordEncoder<K, V> {
    private final Serializer<K> keys;
    private final Serializer<V> values;

    RecordEncoder(Plugins plugins, @Nullable Serializer<K> keys, @Nullable Serializer<V> values) {
        this.keys = plugins.<Serializer<K>>codec(
                keys, KEY_SERIALIZER_CLASS_CONFIG, Serializer.class, (codec, config) -> codec.configure(config, true));
        this.values = plugins.<Serializer<V>>codec(
                values,
                VALUE_SERIALIZER_CLASS_CONFIG,
                Serializer.class,
                (codec, config) -> codec.configure(config, false));
    }

    Serialized encode(ProducerRecord<K, V> record) {
        Serialized original = Republished.original(record);
        if (original != null) {
            return original;
        }
        try {
            byte[] key = keys.serialize(record.topic(), record.headers(), record.key());
            byte[] value = values.serialize(record.topic(), record.headers(), record.value());
            // Last, because serializers add headers.
            return Serialized.copyOf(key, value, record.headers().toArray());
        } catch (ClassCastException e) {
            throw new SerializationException("the key or the value does not suit its serializer: " + e.getMessage(), e);
        }
    }
}
