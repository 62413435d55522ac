package dev.sporf.messaging;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * Hears what becomes of envelopes. Each one that an {@link Inbox} receives ends in exactly one call of
 * {@link #delivered}, {@link #late} or {@link #rejected}. A listener needs only the first.
 *
 * <p>Calls come one at a time, on the thread that does the inbox's work. They may use the inbox, but
 * must not wait for it. What they throw is logged. A message whose call threw is delivered again
 * if it is offered again, and {@link Delivery#mayBeRepeat} is then true.
 */
@FunctionalInterface
public interface InboxListener {
    /** Receives a verified message. Those that one store numbered come in order, unless {@link Delivery#isLate}. */
    void delivered(Delivery delivery);

    /** Hears that the messages from {@code first} to {@code last} are missing, just before the next is delivered. By default, it logs. */
    default void gap(StreamId stream, long first, long last) {
        log().log(Level.WARNING, () -> "missing messages " + first + " to " + last + " of " + stream);
    }

    /** Receives a verified message that is out of order. By default, it passes that to {@link #delivered}. */
    default void late(Delivery delivery) {
        delivered(delivery);
    }

    /** Hears of a forgery, a replay, or an envelope that could not be judged. By default, it logs. */
    default void rejected(Rejection rejection) {
        Level level = rejection.reason() == Rejection.Reason.REPLAY ? Level.DEBUG : Level.WARNING;
        log().log(level, () -> "rejected " + rejection);
    }

    private static Logger log() {
        return System.getLogger(Inbox.class.getName());
    }
}
