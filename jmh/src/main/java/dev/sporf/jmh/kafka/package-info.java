/** Signed and verified throughput through a real Kafka broker, beside unsigned. */
@NullMarked
package dev.sporf.jmh.kafka;

import org.jspecify.annotations.NullMarked;
