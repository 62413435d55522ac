/**
 * Signed Kafka records: {@link dev.sporf.messaging.kafka.SigningProducer} and {@link
 * dev.sporf.messaging.kafka.VerifyingConsumer}. This package needs {@code kafka-clients}, which
 * the application supplies.
 */
package dev.sporf.messaging.kafka;
