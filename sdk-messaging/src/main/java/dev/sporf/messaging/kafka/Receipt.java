package dev.sporf.messaging.kafka;

import dev.sporf.VerifyingKey;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The signature header of a record that a {@link VerifyingConsumer} handed out. It also remembers
 * the verdict and the bytes as they arrived, which nothing on the wire can imitate. Code that
 * republishes a record copies its header objects, and so brings these to the {@link
 * SigningProducer}.
 *
 * <p>An unsigned record gets one with an empty value, so that it too is never signed on its way out.
 */
final class Receipt extends RecordHeader {
    private static final byte[] UNSIGNED = {};

    final ConsumerRecord<ByteBuffer, ByteBuffer> raw;
    final @Nullable VerifyingKey author;

    /** What the application got. It is set once, before the application sees this header. */
    @Nullable
    ConsumerRecord<?, ?> delivered;

    private Receipt(
            byte @Nullable [] value, ConsumerRecord<ByteBuffer, ByteBuffer> raw, @Nullable VerifyingKey author) {
        super(Coverage.HEADER, value == null ? UNSIGNED : value);
        this.raw = raw;
        this.author = author;
    }

    /** Returns a copy of the record's headers that has a receipt. */
    static Headers addTo(ConsumerRecord<ByteBuffer, ByteBuffer> raw, @Nullable VerifyingKey author) {
        Headers headers = new RecordHeaders();
        boolean found = false;
        for (Header header : raw.headers()) {
            boolean isSignature = header.key().equals(Coverage.HEADER);
            headers.add(isSignature ? new Receipt(header.value(), raw, author) : header);
            found |= isSignature;
        }
        return found ? headers : headers.add(new Receipt(null, raw, author));
    }

    static @Nullable Receipt in(Headers headers) {
        return headers.lastHeader(Coverage.HEADER) instanceof Receipt receipt ? receipt : null;
    }
}
