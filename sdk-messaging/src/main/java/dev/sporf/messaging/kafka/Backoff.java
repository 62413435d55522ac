package dev.sporf.messaging.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.AbstractConfig;

/** Pauses that double from {@code retry.backoff.ms} to {@code retry.backoff.max.ms}, as Kafka's own do. */
record Backoff(long firstMillis, long maxMillis) {
    static Backoff of(AbstractConfig config) {
        return new Backoff(
                config.getLong(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG),
                config.getLong(CommonClientConfigs.RETRY_BACKOFF_MAX_MS_CONFIG));
    }

    long nanos(int failures) {
        double millis = Math.scalb((double) Math.max(1, firstMillis), failures - 1);
        return MILLISECONDS.toNanos((long) Math.min(millis, (double) Math.max(1, maxMillis)));
    }
}
