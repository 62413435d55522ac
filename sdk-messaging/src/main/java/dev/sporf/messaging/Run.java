package dev.sporf.messaging;

import java.util.stream.LongStream;

/** The numbers of one outbox's messages in one stream, or those of them above {@link #below}. Not thread-safe. */
final class Run {
    /** The most that a row with one run has besides its ranges. */
    private static final int MAX_OTHER_CHARS = 64;

    /**
     * Who numbered a message. Envelopes of version 1 have zero for both.
     *
     * @param origin names the row of the sender's store that counts. Its numbers give the order
     * @param run names the outbox, from its start to its end. It gives no number twice, whatever the store does
     */
    record Id(int origin, long run) implements Comparable<Id> {
        static final Id VERSION_1 = new Id(0, 0);

        /** Also keeps a hash map quick when someone picks ids whose hash codes collide. */
        @Override
        public int compareTo(Id other) {
            return origin != other.origin
                    ? Integer.compareUnsigned(origin, other.origin)
                    : Long.compareUnsigned(run, other.run);
        }

        @Override
        public String toString() {
            return Integer.toHexString(origin) + "/" + Long.toHexString(run);
        }
    }

    final Id id;

    /** The numbers up to this one are in another part. */
    long below;

    final Ranges used;

    /** The used numbers for which no call of the listener is known to have returned. */
    final Ranges unconfirmed;

    Run(Id id, long below, Ranges used, Ranges unconfirmed) {
        this.id = id;
        this.below = below;
        this.used = used;
        this.unconfirmed = unconfirmed;
    }

    /** Reads more than {@link #appendTo} writes, so the caller compares the two. */
    static Run parse(String text) {
        String[] fields = text.split("/", -1);
        if (fields.length != 5) {
            throw new IllegalArgumentException("a run has 5 fields");
        }
        Id id = new Id(Integer.parseUnsignedInt(fields[0], 16), Long.parseUnsignedLong(fields[1], 16));
        Ranges used = Ranges.parse(fields[3]);
        long first = used.starts().findFirst().orElse(1);
        long below = Envelope.inRange("lower part's end", Long.parseLong(fields[2]), 0, first - 1);
        return new Run(id, below, used, Ranges.parse(fields[4]));
    }

    boolean fitsInARow() {
        return used.count() + unconfirmed.count() <= maxRanges();
    }

    private int maxRanges() {
        return (Row.MAX_TEXT - MAX_OTHER_CHARS)
                / (2 * Long.toString(used.highest()).length() + 2);
    }

    /** Takes the lowest numbers out of a run that does not fit, as a part that does and has room to grow. */
    Run splitOffLowest() {
        int count = maxRanges() * 3 / 4;
        long[] starts = LongStream.concat(
                        used.starts().limit(count + 1L), unconfirmed.starts().limit(count + 1L))
                .sorted()
                .toArray();
        long top = starts[count] - 1;
        Run lowest = new Run(id, below, used.takeUpTo(top), unconfirmed.takeUpTo(top));
        below = top;
        return lowest;
    }

    void appendTo(StringBuilder text) {
        text.append(id).append('/').append(below).append('/');
        unconfirmed.appendTo(used.appendTo(text).append('/'));
    }
}
