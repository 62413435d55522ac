package dev.sporf.messaging;

import dev.sporf.internal.threads.Chain;
import dev.sporf.internal.threads.Faults;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An outbox's sequence numbers.
 *
 * <p>The invariant: <b>no envelope is released until the store holds its number or a later one.</b>
 * A number whose envelope was never released was never seen, so it need not be saved before signing.
 * That lets the first answer of a batch save every waiting stream at once.
 *
 * <p>Nothing rests on the store alone, which may be new, copied or restored from a backup. Each outbox
 * has a random run, so no two give the same message name; and each new row has a random origin, so
 * receivers know which numbers belong in one order.
 *
 * <p>A stream has a counter while it has messages in flight, and then until {@link #MAX_IDLE} others have fallen idle,
 * so memory is bounded and a busy stream is read from the store once. This object's monitor guards the collections and
 * the counters' fields, and is never held while the store runs.
 */
final class Numbering {
    /** About 5 MB, with short names. */
    static final int MAX_IDLE = 1 << 14;

    private final SecureRandom random = new SecureRandom();
    private final long run = random.nextLong(1, Long.MAX_VALUE);
    private final SequenceStore store;
    private final ReadAhead readAhead;
    private final Map<StreamId, Counter> active = new HashMap<>();

    /** Counters that agree with the store, the longest idle first. */
    private final Map<StreamId, Counter> idle = new LinkedHashMap<>();

    private final Chain<Counter> unsaved = new Chain<>();

    /** Senders hold its monitor from {@link #next} until they have submitted, to queue in order. */
    static final class Counter extends Chain.Link<Counter> {
        private final StreamId stream;
        private boolean inUnsaved;
        private int users;
        private int origin;
        private long assigned = -1;
        private long saving;
        private int savingOrigin;
        private long saved;

        /** The last save that failed, and the number that it would have covered. */
        private @Nullable IOException failure;

        private long failed;

        private Counter(StreamId stream) {
            this.stream = stream;
        }
    }

    Numbering(SequenceStore store) {
        this.store = store;
        readAhead = new ReadAhead(store);
    }

    /** Keeps the stream's counter in memory until the matching {@link #release}. */
    synchronized Counter acquire(StreamId stream) {
        try {
            Counter counter = active.computeIfAbsent(stream, this::wake);
            counter.users++;
            return counter;
        } catch (OutOfMemoryError e) {
            readAhead.end(); // A counter may have left one map and not reached the other.
            throw e;
        }
    }

    private Counter wake(StreamId stream) {
        Counter counter = idle.remove(stream);
        return counter != null ? counter : new Counter(stream);
    }

    /** Never throws. */
    synchronized void release(Counter counter) {
        if (--counter.users > 0) {
            return;
        }
        active.remove(counter.stream);
        unlist(counter);
        if (counter.saved == counter.assigned && counter.failure == null) {
            keepIdle(counter);
        } else {
            readAhead.end();
        }
    }

    private void list(Counter counter) {
        if (!counter.inUnsaved) {
            counter.inUnsaved = true;
            unsaved.add(counter);
        }
    }

    private void unlist(Counter counter) {
        if (counter.inUnsaved) {
            counter.inUnsaved = false;
            unsaved.remove(counter);
        }
    }

    private void keepIdle(Counter counter) {
        try {
            if (idle.size() == MAX_IDLE) {
                readAhead.end();
                idle.remove(idle.keySet().iterator().next());
            }
            idle.put(counter.stream, counter);
        } catch (OutOfMemoryError e) {
            readAhead.end();
            idle.clear(); // The store has all of it.
        }
    }

    long next(Counter counter) throws IOException {
        // Only the holder of the counter's monitor writes this field, so it may read it here.
        long last = counter.assigned;
        int origin = counter.origin;
        if (last < 0) {
            Sequences stored = readAhead.load(counter.stream);
            last = stored.highest();
            origin = last == 0 ? random.nextInt() : stored.origin;
        }
        synchronized (this) {
            list(counter);
            counter.origin = origin;
            counter.assigned = last + 1;
        }
        return last + 1;
    }

    /** Who gave the number that {@link #next} just gave. */
    Run.Id runId(Counter counter) {
        return new Run.Id(counter.origin, run);
    }

    /** Takes back the number that {@link #next} just gave, for a message that never entered the queue. */
    synchronized void takeBack(Counter counter) {
        counter.assigned--;
    }

    /** Returns once the store covers this number. One thread at a time calls it: the queue's. */
    void secure(Counter counter, long sequence) throws IOException {
        List<Counter> saving;
        synchronized (this) {
            if (counter.saved >= sequence) {
                return;
            }
            // One failure answers the whole batch, or each message would try the store again.
            if (counter.failure != null && counter.failed >= sequence) {
                throw counter.failure;
            }
            list(counter);
            saving = new ArrayList<>(unsaved.size());
            while (unsaved.size() > 0) {
                Counter each = unsaved.first();
                unlist(each);
                saving.add(each);
                each.saving = each.assigned;
                each.savingOrigin = each.origin;
            }
        }
        IOException failure = trySave(saving);
        synchronized (this) {
            for (Counter each : saving) {
                each.failure = failure;
                each.failed = each.saving;
                if (failure == null) {
                    each.saved = each.saving;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private @Nullable IOException trySave(List<Counter> counters) {
        try {
            Map<StreamId, Sequences> changes = new LinkedHashMap<>(2 * counters.size());
            for (Counter each : counters) {
                if (each.saving > 0) {
                    changes.put(each.stream, Sequences.sent(each.savingOrigin, each.saving));
                }
            }
            store.save(Collections.unmodifiableMap(changes));
            return null;
        } catch (IOException e) {
            return e;
        } catch (Throwable e) {
            return new IOException("the sequence store failed: " + Faults.describe(e), e);
        }
    }
}
