package dev.sporf.messaging.kafka;

import dev.sporf.VerifyingKey;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Says which topics a key speaks for. Without it, any key in the ring could write to any topic.
 * With a {@link dev.sporf.KeyRingFile}, it is {@code ring::maySign}.
 *
 * <p>It is asked for every record, about a key that did sign it and the topic that it was signed
 * for: never a retry or mirrored topic. If it throws, the record is rejected. Implementations must
 * be thread-safe, and should be quick.
 */
@FunctionalInterface
public interface TopicTrust {
    /** Trusts each key for exactly the topics that the map lists for it now. */
    static TopicTrust of(Map<VerifyingKey, Set<String>> topics) {
        Map<VerifyingKey, Set<String>> copy = topics.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> Set.copyOf(entry.getValue())));
        return (key, topic) -> copy.getOrDefault(key, Set.of()).contains(topic);
    }

    /** Returns whether {@code key} may sign records for {@code topic}. */
    boolean maySign(VerifyingKey key, String topic);
}
