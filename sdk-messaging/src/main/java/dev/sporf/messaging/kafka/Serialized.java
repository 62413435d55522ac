package dev.sporf.messaging.kafka;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** A record's content, in arrays that the application cannot change. */
record Serialized(byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
    /** Kafka has copied a record when {@code send} returns, so callers reuse their arrays. */
    static Serialized copyOf(byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
        Header[] copies = new Header[headers.length];
        for (int i = 0; i < headers.length; i++) {
            Header header = headers[i];
            copies[i] = header instanceof UncoveredHeader
                    ? new UncoveredHeader(header.key(), copy(header.value()))
                    : new RecordHeader(header.key(), copy(header.value()));
        }
        return new Serialized(copy(key), copy(value), copies);
    }

    long size() {
        long size = (long) length(key) + length(value);
        for (Header header : headers) {
            size += (long) header.key().length() + length(header.value());
        }
        return size;
    }

    private static byte @Nullable [] copy(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
