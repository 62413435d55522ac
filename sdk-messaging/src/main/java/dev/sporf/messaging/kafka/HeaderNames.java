package dev.sporf.messaging.kafka;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The headers that software other than the application writes. */
final class HeaderNames {
    /** W3C, Zipkin, Jaeger and vendors' agents, in any case. A star stands for the rest of a name. */
    private static final List<String> TRACING = List.of(
            "traceparent",
            "tracestate",
            "baggage",
            "b3",
            "x-b3-*",
            "uber-trace-id",
            "uberctx-*",
            "ot-tracer-*",
            "ot-baggage-*",
            "x-amzn-trace-id",
            "x-datadog-*",
            "dd-pathway-ctx*",
            "elasticapmtraceparent",
            "newrelic",
            "sentry-trace",
            "sw8",
            "sw8-*");

    /** What Spring Kafka, Kafka Streams and Kafka Connect add to a retry or a dead letter. */
    private static final List<String> RETRY = List.of(
            "kafka_original-*",
            "kafka_exception-*",
            "kafka_key-exception-*",
            "kafka_dlt-*",
            "retry_topic-*",
            "__streams.errors.*",
            "__connect.errors.*");

    /** Spring Kafka adds at least one of these whenever it passes a record on. */
    static final Set<String> PASSED_ON_BY_SPRING = Set.of(
            "kafka_original-topic", "kafka_exception-fqcn", "kafka_dlt-original-topic", "kafka_dlt-exception-fqcn");

    private HeaderNames() {}

    static boolean isTracing(String name) {
        return isIn(TRACING, name);
    }

    static boolean isRetry(String name) {
        return isIn(RETRY, name);
    }

    private static boolean isIn(List<String> patterns, String name) {
        for (String pattern : patterns) {
            int length = pattern.length() - 1;
            if (pattern.charAt(length) == '*'
                    ? name.regionMatches(true, 0, pattern, 0, length)
                    : name.equalsIgnoreCase(pattern)) {
                return true;
            }
        }
        return false;
    }

    /** Returns a builder's names with some more. */
    static Set<String> adding(Set<String> names, String... more) {
        Set<String> all = new HashSet<>(names);
        all.addAll(List.of(more));
        if (all.contains(Coverage.HEADER)) {
            throw new IllegalArgumentException(Coverage.HEADER + " holds the signature, and takes no setting");
        }
        return Set.copyOf(all);
    }
}
