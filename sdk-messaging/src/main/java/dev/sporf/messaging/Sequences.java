package dev.sporf.messaging;

import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers that one stream has used up: those that an outbox has given out, or those
 * that an inbox has delivered. It is stored as text, such as {@code v1:1-214,216-220}. Immutable.
 *
 * <p>It remembers 64 gaps. Past that, the oldest gap counts as used, so forgetting can lose a very
 * late message but never admits a replay.
 */
public final class Sequences {
    /** The state of a stream that has no messages yet. */
    public static final Sequences NONE = new Sequences(new long[0]);

    static final int MAX_GAPS = 64;

    /** The length of the longest text: a range has two numbers of 16 digits, and two marks. */
    static final int MAX_TEXT = 3 + 34 * (MAX_GAPS + 1);

    private static final String PREFIX = "v1:";

    /** The first and last number of each range, ascending. No two ranges touch. */
    private final long[] bounds;

    private Sequences(long[] bounds) {
        this.bounds = bounds;
    }

    static Sequences upTo(long last) {
        return last == 0 ? NONE : new Sequences(new long[] {1, last});
    }

    /**
     * Reads what {@link #toString} wrote.
     *
     * @throws IllegalArgumentException if it is anything else
     */
    public static Sequences parse(String text) {
        if (!text.startsWith(PREFIX) || text.length() > MAX_TEXT) {
            throw new IllegalArgumentException(
                    "sequence state starts with v1: and has at most " + MAX_TEXT + " characters");
        }
        Sequences parsed = NONE;
        try {
            for (String range :
                    text.equals(PREFIX) ? new String[0] : text.substring(3).split(",", -1)) {
                int dash = range.indexOf('-');
                long first = Long.parseLong(range, 0, Math.max(dash, 0), 10);
                long last = Long.parseLong(range, dash + 1, range.length(), 10);
                if (first > parsed.highest() && first <= last && last <= Envelope.MAX_NUMBER) {
                    parsed = parsed.with(first, last);
                }
            }
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("damaged sequence state: " + text, e);
        }
        // Catches a range that was passed over, merged or oddly spelled.
        if (!parsed.toString().equals(text)) {
            throw new IllegalArgumentException("damaged sequence state: " + text);
        }
        return parsed;
    }

    /** Returns the greatest number used, or 0. */
    public long highest() {
        return bounds.length == 0 ? 0 : bounds[bounds.length - 1];
    }

    /** Returns whether this number is used up. */
    public boolean contains(long sequence) {
        int at = Arrays.binarySearch(bounds, sequence);
        return at >= 0 || (-at - 1) % 2 == 1;
    }

    /** Adds a range, none of whose numbers is used yet. */
    Sequences with(long first, long last) {
        int at = -Arrays.binarySearch(bounds, first) - 1;
        int before = at > 0 && bounds[at - 1] == first - 1 ? at - 2 : at;
        int after = at < bounds.length && bounds[at] == last + 1 ? at + 2 : at;
        long[] next = Arrays.copyOf(bounds, before + 2 + bounds.length - after);
        next[before] = before < at ? bounds[before] : first;
        next[before + 1] = after > at ? bounds[after - 1] : last;
        System.arraycopy(bounds, after, next, before + 2, bounds.length - after);

        int gaps = next.length / 2 - (next[0] == 1 ? 1 : 0);
        if (gaps > MAX_GAPS) {
            next = next[0] == 1 ? Arrays.copyOfRange(next, 2, next.length) : next;
            next[0] = 1;
        }
        return new Sequences(next);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Sequences sequences && Arrays.equals(bounds, sequences.bounds);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bounds);
    }

    /** Returns the text to store: at most 2,213 ASCII characters. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",", PREFIX, "");
        for (int i = 0; i < bounds.length; i += 2) {
            text.add(bounds[i] + "-" + bounds[i + 1]);
        }
        return text.toString();
    }
}
