package dev.sporf.messaging;

/** What a store remembers of one outbox's messages in one stream. Not thread-safe. */
final class Run {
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
    }

    final Id id;

    /** The newest time on a message that was delivered. */
    long latest;

    /** The numbers up to this one count as used, whether they were or not. */
    long forgotten;

    final Ranges used;

    /** The used numbers for which no call of the listener is known to have returned. */
    final Ranges unconfirmed;

    Run(Id id, Ranges used, Ranges unconfirmed) {
        this.id = id;
        this.used = used;
        this.unconfirmed = unconfirmed;
    }

    /** Reads more than {@link #toString} writes, so the caller compares the two. */
    static Run parse(String text) {
        String[] fields = text.split("/", -1);
        if (fields.length != 6) {
            throw new IllegalArgumentException("a run has 6 fields");
        }
        Id id = new Id(Integer.parseUnsignedInt(fields[0], 16), Long.parseUnsignedLong(fields[1], 16));
        Run run = new Run(id, Ranges.parse(fields[4]), Ranges.parse(fields[5]));
        run.latest = Envelope.inRange("time", Long.parseLong(fields[2]), 0, Envelope.MAX_NUMBER);
        run.forgotten = Envelope.inRange("forgotten number", Long.parseLong(fields[3]), 0, run.used.highest());
        return run;
    }

    /** How many ranges {@link #forgetOldest} could save. */
    int detail() {
        return used.count() - (used.contains(1) ? 1 : 0) + unconfirmed.count();
    }

    /** Closes the oldest gap or gives up the oldest unconfirmed numbers, whichever come first. */
    void forgetOldest() {
        long afterGap = used.endOfRangeAfter(1);
        long afterUnconfirmed = unconfirmed.endOfRangeAfter(0);
        if (afterUnconfirmed != 0 && (afterGap == 0 || afterUnconfirmed < afterGap)) {
            unconfirmed.removeUpTo(afterUnconfirmed);
            forgotten = Math.max(forgotten, afterUnconfirmed);
        } else {
            forgotten = Math.max(forgotten, used.startOfRangeAfter(1) - 1);
            used.removeUpTo(afterGap);
            used.add(1, afterGap);
        }
    }

    @Override
    public String toString() {
        return Integer.toHexString(id.origin) + "/" + Long.toHexString(id.run) + "/" + latest + "/" + forgotten + "/"
                + used + "/" + unconfirmed;
    }
}
