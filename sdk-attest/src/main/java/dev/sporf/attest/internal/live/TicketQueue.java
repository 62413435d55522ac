package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.wire.ProofBundle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The tickets of one run that wait for a request, and the choice of those that share the next. A request is answered
 * with its slowest ticket, so one that needs a later quote than the first must stay behind. Only a run's two newest
 * epochs can lack their quotes; all before them leave together, which lets a slow connection catch up. Not thread-safe.
 */
final class TicketQueue<T> {
    private static final int UNQUOTED_EPOCHS = 2;

    private record Entry<T>(T ticket, long sequence) {}

    private final Deque<Entry<T>> waiting = new ArrayDeque<>();

    /** @param sequence of the epoch that the ticket waits for, or 0 if unknown; then it leaves with its neighbours */
    void add(T ticket, long sequence) {
        waiting.add(new Entry<>(ticket, sequence));
    }

    int size() {
        return waiting.size();
    }

    /** The oldest tickets, in order. It is empty only if the queue is. */
    List<T> take() {
        long last = Math.max(hints().findFirst().orElse(0), hints().max().orElse(0) - UNQUOTED_EPOCHS);
        List<T> batch = new ArrayList<>();
        while (batch.size() < ProofBundle.MAX_ANSWERS
                && !waiting.isEmpty()
                && waiting.getFirst().sequence() <= last) {
            batch.add(waiting.remove().ticket());
        }
        return batch;
    }

    private LongStream hints() {
        return waiting.stream().mapToLong(Entry::sequence).filter(sequence -> sequence > 0);
    }
}
