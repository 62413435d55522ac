package dev.sporf.messaging.kafka;

import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** The key that all producers of one builder sign with, and the queues of those that are open. Thread-safe. */
final class Rotation {
    private final Set<SignQueue> queues = new HashSet<>();
    private SigningKey key;

    Rotation(SigningKey key) {
        this.key = Objects.requireNonNull(key, "key");
    }

    /** No rotation can come between a queue's creation and its joining. */
    synchronized SignQueue join(Function<SigningKey, SignQueue> create) {
        SignQueue queue = create.apply(key);
        queues.add(queue);
        return queue;
    }

    synchronized void leave(SignQueue queue) {
        queues.remove(queue);
    }

    synchronized void rotate(SigningKey next) {
        Objects.requireNonNull(next, "key");
        queues.forEach(queue -> queue.rotate(next));
        key = next;
    }
}
