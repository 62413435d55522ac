package dev.sporf.messaging;

import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers that one stream has used up: those that an outbox has given out, or those
 * that an inbox has delivered from each outbox. A store keeps it as a short text. Immutable.
 *
 * <p>An inbox forgets the oldest detail when the text is full. That can refuse a very late message as
 * {@link Rejection.Reason#TOO_OLD}, but never admits a replay.
 */
public final class Sequences {
    /** The state of a stream that has no messages yet. */
    public static final Sequences NONE = new Sequences("v1:", 0, 0);

    private final String text;

    // All that an outbox needs, so that it does not parse the text for each batch.
    private final long highest;
    final int origin;

    Sequences(String text, long highest, int origin) {
        this.text = text;
        this.highest = highest;
        this.origin = origin;
    }

    /** An outbox's state: it has given out the numbers from 1 to {@code last}. */
    static Sequences sent(int origin, long last) {
        String text = origin == 0 ? "v1:1-" + last : "v2:0;" + Integer.toHexString(origin) + "/0/0/0/1-" + last + "/";
        return new Sequences(text, last, origin);
    }

    /**
     * Reads what {@link #toString} wrote.
     *
     * @throws IllegalArgumentException if it is anything else
     */
    public static Sequences parse(String text) {
        if (!(text.startsWith("v1:") || text.startsWith("v2:")) || text.length() > StreamState.MAX_TEXT) {
            throw new IllegalArgumentException(
                    "sequence state starts with v1: or v2: and has at most " + StreamState.MAX_TEXT + " characters");
        }
        StreamState state;
        try {
            state = StreamState.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("damaged sequence state: " + text, e);
        }
        // Catches a part that was passed over, merged or oddly spelled.
        if (!state.text().equals(text)) {
            throw new IllegalArgumentException("damaged sequence state: " + text);
        }
        return new Sequences(text, state.highest(), state.origin());
    }

    StreamState open() {
        return StreamState.parse(text);
    }

    /** Returns the greatest number used, or 0. */
    public long highest() {
        return highest;
    }

    /** Returns whether any outbox's message has used up this number. */
    public boolean contains(long sequence) {
        return open().contains(sequence);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Sequences sequences && text.equals(sequences.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** Returns the text to store: at most 2,213 ASCII characters. */
    @Override
    public String toString() {
        return text;
    }
}
