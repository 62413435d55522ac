package dev.sporf.cryptoserver.internal.backend;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operation in the queue.
 *
 * @param failed the back ends that have failed at it, and do not get it again
 * @param unchecked a result to check, or null if there is none yet
 */
record Task(
        Job job, int index, Set<Backend> failed, @Nullable Unchecked unchecked) {
    record Unchecked(Backend maker, byte[] result) {}

    Operation operation() {
        return job.operations.get(index);
    }

    boolean suits(Backend backend) {
        return !failed.contains(backend)
                && (unchecked == null
                        ? operation().runsOn(backend)
                        : !backend.equals(unchecked.maker) && operation().checksOn(backend));
    }

    Task with(@Nullable Unchecked next) {
        return new Task(job, index, failed, next);
    }

    /** The operation from its start, for another back end. */
    Task without(Backend backend) {
        Set<Backend> more = new HashSet<>(failed);
        more.add(backend);
        return new Task(job, index, more, null);
    }
}
