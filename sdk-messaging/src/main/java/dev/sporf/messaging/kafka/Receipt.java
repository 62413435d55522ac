package dev.sporf.messaging.kafka;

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

    /** Null for a rejected record. */
    final @Nullable Verified verified;

    /** What the application got. It is set once, before the application sees this header. */
    @Nullable
    ConsumerRecord<?, ?> delivered;

    private Receipt(
            @Nullable Header signature, ConsumerRecord<ByteBuffer, ByteBuffer> raw, @Nullable Verified verified) {
        super(Coverage.HEADER, signature == null || signature.value() == null ? UNSIGNED : signature.value());
        this.raw = raw;
        this.verified = verified;
    }

    /** The headers to hand out, a receipt among them. A rejected record keeps all that it came with. */
    static Headers headers(ConsumerRecord<ByteBuffer, ByteBuffer> raw, @Nullable Verified verified) {
        if (verified != null) {
            Receipt receipt = new Receipt(raw.headers().lastHeader(Coverage.HEADER), raw, verified);
            return new RecordHeaders(verified.headers()).add(receipt);
        }
        Headers headers = new RecordHeaders();
        for (Header header : raw.headers()) {
            headers.add(header.key().equals(Coverage.HEADER) ? new Receipt(header, raw, null) : header);
        }
        return in(headers) != null ? headers : headers.add(new Receipt(null, raw, null));
    }

    static @Nullable Receipt in(Headers headers) {
        return headers.lastHeader(Coverage.HEADER) instanceof Receipt receipt ? receipt : null;
    }

    /** The headers before any deserializer or the application changed them. */
    Header[] firstHeaders() {
        return verified != null ? verified.headers() : raw.headers().toArray();
    }
}
