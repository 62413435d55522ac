package dev.sporf.messaging;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Saves an outbox a query for each new stream, by reading a small SQL table whole once it has met a few.
 *
 * <p>Only the outbox writes there, and only for streams whose counters it holds. So the copy is right about every other
 * stream, until the outbox first forgets a counter. Thread-safe.
 */
final class ReadAhead {
    /** A program that uses fewer streams does not read the table. */
    static final int AFTER_LOADS = 64;

    private final SequenceStore store;
    private int loads;
    private boolean ended;
    private @Nullable Map<StreamId, Sequences> whole;

    ReadAhead(SequenceStore store) {
        this.store = store;
    }

    /** The state of a stream whose counter is new. */
    Sequences load(StreamId stream) throws IOException {
        boolean due;
        synchronized (this) {
            if (whole != null) {
                return whole.getOrDefault(stream, Sequences.NONE);
            }
            due = !ended && ++loads == AFTER_LOADS;
        }
        if (due && store instanceof JdbcStore table) {
            read(table);
        }
        return store.load(stream);
    }

    private void read(JdbcStore table) {
        try {
            Map<StreamId, Sequences> states =
                    table.loadWhole(Numbering.MAX_IDLE).orElse(null);
            synchronized (this) {
                whole = ended ? null : states;
            }
        } catch (IOException | IllegalArgumentException e) {
            end(); // A damaged row fails its own stream, when that is loaded.
        }
    }

    /** The outbox is about to forget a counter. */
    synchronized void end() {
        ended = true;
        whole = null;
    }
}
