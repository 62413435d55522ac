package dev.sporf.messaging;

import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers that one stream has used up: those that an outbox has given out, or those
 * that an inbox has delivered from each outbox. A store keeps it as a short text. Immutable.
 *
 * <p>What does not fit in a stream's text, an inbox saves under further {@link StreamId}s of the same
 * sender, whose channels start with {@code sporf/}.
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
        String text = origin == 0 ? "v1:1-" + last : "v2:0;" + Integer.toHexString(origin) + "/0/0/1-" + last + "/";
        return new Sequences(text, last, origin);
    }

    /**
     * Reads what {@link #toString} wrote.
     *
     * @throws IllegalArgumentException if it is anything else
     */
    public static Sequences parse(String text) {
        if (!(text.startsWith("v1:") || text.startsWith("v2:")) || text.length() > Row.MAX_TEXT) {
            throw new IllegalArgumentException(
                    "sequence state starts with v1: or v2: and has at most " + Row.MAX_TEXT + " characters");
        }
        Row row;
        try {
            row = Row.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("damaged sequence state: " + text, e);
        }
        // Catches a part that was passed over, merged or oddly spelled.
        Sequences read = row.toSequences();
        if (!read.text.equals(text)) {
            throw new IllegalArgumentException("damaged sequence state: " + text);
        }
        return read;
    }

    Row open() {
        return Row.parse(text);
    }

    /** Returns the greatest number used, or 0. */
    public long highest() {
        return highest;
    }

    /** Returns whether any outbox's message has used up this number, or may have if it is in a further row. */
    public boolean contains(long sequence) {
        return open().mayContain(sequence);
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
