package dev.sporf.messaging.kafka;

import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Recognizes records that someone else wrote. Signing one would turn a forgery into our own word. */
final class Republished {
    /** Spring Kafka adds these on the way to a retry or dead-letter topic. */
    private static final Set<String> SPRING_HEADERS = Set.of(
            "kafka_original-topic", "kafka_exception-fqcn", "kafka_dlt-original-topic", "kafka_dlt-exception-fqcn");

    private Republished() {}

    /** Spring's headers give away an unsigned record even if it was read by an ordinary consumer. */
    static boolean isMarked(Header[] headers) {
        for (Header header : headers) {
            if (header.key().equals(Coverage.HEADER) || SPRING_HEADERS.contains(header.key())) {
                return true;
            }
        }
        return false;
    }

    /**
     * The bytes as they arrived, if Spring Kafka is passing on the very objects that were made from
     * them. Serializing those again could give other bytes, which the signature does not cover.
     * Anyone else may have changed the objects on purpose, and gets what the serializers make.
     */
    @SuppressWarnings("ReferenceEquality")
    static @Nullable Serialized original(ProducerRecord<?, ?> record) {
        Receipt receipt = Receipt.in(record.headers());
        ConsumerRecord<?, ?> delivered = receipt == null ? null : receipt.delivered;
        if (receipt == null
                || delivered == null
                || record.key() != delivered.key()
                || record.value() != delivered.value()
                || !hasNewSpringHeader(record.headers(), receipt.raw.headers())) {
            return null;
        }
        Headers headers = new RecordHeaders(record.headers().toArray());
        for (Header header : receipt.raw.headers()) {
            // A deserializer may remove its type header, expecting a serializer to put it back.
            if (delivered.headers().lastHeader(header.key()) == null
                    && record.headers().lastHeader(header.key()) == null) {
                headers.add(header);
            }
        }
        return new Serialized(
                Utils.toNullableArray(receipt.raw.key()),
                Utils.toNullableArray(receipt.raw.value()),
                headers.toArray());
    }

    /** By identity, because a header that came over the wire says nothing about who is sending now. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean hasNewSpringHeader(Headers outgoing, Headers received) {
        return SPRING_HEADERS.stream()
                .anyMatch(name ->
                        outgoing.lastHeader(name) != null && outgoing.lastHeader(name) != received.lastHeader(name));
    }
}
