package dev.sporf.messaging;

import dev.sporf.VerifyingKey;

/** A genuine message, seen for the first time. Only an {@link Inbox} makes one. Immutable. */
public final class Delivery {
    private final Envelope envelope;
    private final VerifyingKey key;
    private final boolean late;

    Delivery(Envelope envelope, VerifyingKey key, boolean late) {
        this.envelope = envelope;
        this.key = key;
        this.late = late;
    }

    /** Returns the object that the inbox received. All its fields are now verified. */
    public Envelope envelope() {
        return envelope;
    }

    /** Returns the key that signed it, which is trusted for its sender. */
    public VerifyingKey key() {
        return key;
    }

    /** Returns whether it belongs in a gap that was already reported. */
    public boolean isLate() {
        return late;
    }

    @Override
    public String toString() {
        return envelope + (late ? ", late," : "") + " signed by " + key;
    }
}
