package dev.sporf.messaging.kafka;

import dev.sporf.VerifyingKey;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a record's signature proved.
 *
 * @param stamp null in version 1
 * @param headers those that the application may see, without the signature
 */
record Verified(
        VerifyingKey author, Coverage coverage, @Nullable Stamp stamp, Place place, Header[] headers) {
    /** How the topic that holds a record is related to the one that it was signed for. */
    enum Place {
        ORIGINAL,
        /** Partitions are kept. A mirror that starts again repeats records, and nobody needs them twice. */
        MIRROR,
        /** A retry or dead-letter topic, where a record comes again because it is meant to. */
        ALIAS
    }
}
