package dev.sporf.messaging;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * Hears what becomes of envelopes. Each one that an {@link Inbox} receives ends in exactly one call of
 * {@link #delivered}, {@link #late} or {@link #rejected}. The methods that are not overridden log.
 *
 * <p>Calls come one at a time, on the thread that does the inbox's work. They may use the inbox, but
 * must not wait for it. What they throw is logged, and the message still counts as delivered.
 */
@FunctionalInterface
public interface InboxListener {
    /** Receives a verified message. Within a stream, the numbers only rise. */
    void delivered(Delivery delivery);

    /** Hears that the messages from {@code first} to {@code last} are missing, just before the next is delivered. */
    default void gap(StreamId stream, long first, long last) {
        log().log(Level.WARNING, () -> "missing messages " + first + " to " + last + " of " + stream);
    }

    /** Receives, once, a verified message that belongs in a gap which was already reported. */
    default void late(Delivery delivery) {
        log().log(Level.WARNING, () -> "too late to deliver in order: " + delivery.envelope());
    }

    /** Hears of a forgery, a replay, or an envelope that could not be judged. */
    default void rejected(Rejection rejection) {
        Level level = rejection.reason() == Rejection.Reason.REPLAY ? Level.DEBUG : Level.WARNING;
        log().log(level, () -> "rejected " + rejection);
    }

    private static Logger log() {
        return System.getLogger(Inbox.class.getName());
    }
}
