package dev.sporf.messaging.kafka;

import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A header that was let through beside a good signature. Anyone may have written it, so a {@link
 * SigningProducer} that is handed it sends it on unsigned.
 */
final class UncoveredHeader extends RecordHeader {
    UncoveredHeader(String key, byte @Nullable [] value) {
        super(key, value);
    }
}
