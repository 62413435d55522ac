/** A real Kafka broker for tests and benchmarks. */
@NullMarked
package dev.sporf.it.kafka;

import org.jspecify.annotations.NullMarked;
