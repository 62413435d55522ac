package dev.sporf.messaging;

import dev.sporf.VerifyingKey;

/** A genuine message that is no replay. Only an {@link Inbox} makes one. Immutable. */
public final class Delivery {
    private final Envelope envelope;
    private final VerifyingKey key;
    private final boolean late;
    private final boolean repeat;

    Delivery(Envelope envelope, VerifyingKey key, boolean late, boolean repeat) {
        this.envelope = envelope;
        this.key = key;
        this.late = late;
        this.repeat = repeat;
    }

    /** Returns the object that the inbox received. All its fields are now verified. */
    public Envelope envelope() {
        return envelope;
    }

    /** Returns the key that signed it, which is trusted for its sender. */
    public VerifyingKey key() {
        return key;
    }

    /** Returns whether it is out of order, as when it belongs in a gap that was already reported. */
    public boolean isLate() {
        return late;
    }

    /**
     * Returns whether the listener may have had it before: that call threw, or the process or the store
     * failed before its return was recorded.
     */
    public boolean mayBeRepeat() {
        return repeat;
    }

    @Override
    public String toString() {
        return envelope + (late ? ", late" : "") + (repeat ? ", perhaps a repeat" : "") + ", signed by " + key;
    }
}
