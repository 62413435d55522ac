package dev.sporf.messaging;

import dev.sporf.internal.threads.Faults;
import dev.sporf.messaging.Rejection.Reason;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gives each of an inbox's envelopes one answer, and counts them. A listener that throws costs no other
 * message its answer. Only the working thread calls it.
 */
final class Answers {
    static final System.Logger LOG = System.getLogger(Inbox.class.getName());

    final AtomicLong delivered = new AtomicLong();
    final AtomicLong failed = new AtomicLong();
    final AtomicLong rejected = new AtomicLong();
    final AtomicLong gaps = new AtomicLong();
    private final InboxListener listener;
    private long freedBytes;

    Answers(InboxListener listener) {
        this.listener = listener;
    }

    /** Returns whether the listener returned. */
    boolean deliver(Arrival arrival, Delivery delivery) {
        note(arrival, delivered);
        try {
            if (delivery.isLate()) {
                listener.late(delivery);
            } else {
                listener.delivered(delivery);
            }
            return true;
        } catch (Throwable e) {
            failed.incrementAndGet();
            Faults.warn(LOG, "an InboxListener threw, and gets the message again if it is offered again", e);
            return false;
        }
    }

    void gap(StreamId stream, long first, long last) {
        gaps.incrementAndGet();
        try {
            listener.gap(stream, first, last);
        } catch (Throwable e) {
            Faults.warn(LOG, "InboxListener.gap threw", e);
        }
    }

    /** Does nothing for an envelope that has its answer. */
    void reject(Arrival arrival, Reason reason, String detail, @Nullable Throwable cause) {
        if (arrival.answered) {
            return;
        }
        Rejection rejection = new Rejection(arrival.envelope, reason, detail, cause);
        note(arrival, rejected);
        try {
            listener.rejected(rejection);
        } catch (Throwable e) {
            Faults.warn(LOG, "InboxListener.rejected threw", e);
        }
    }

    /** Rejects an envelope that could not be judged, because {@code part} threw. */
    void undecided(Arrival arrival, String part, Throwable cause) {
        reject(arrival, Reason.UNDECIDED, part + " failed: " + Faults.describe(cause), cause);
    }

    private void note(Arrival arrival, AtomicLong count) {
        freedBytes += arrival.weight();
        arrival.answered = true;
        count.incrementAndGet();
    }

    /** The weight of the envelopes that were answered since the last call. */
    long takeFreedBytes() {
        long bytes = freedBytes;
        freedBytes = 0;
        return bytes;
    }
}
