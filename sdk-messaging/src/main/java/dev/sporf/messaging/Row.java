package dev.sporf.messaging;

import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The text of a {@link Sequences}, opened for change. docs/formats/envelopes.md has its form. Not thread-safe. */
final class Row {
    /** The length of the longest text, which stores may have as a column's width. */
    static final int MAX_TEXT = 2213;

    /** The highest number of the runs that were moved to rows of their own, or 0 if none was. */
    final long moved;

    private final NavigableMap<Run.Id, Run> runs = new TreeMap<>();

    Row(long moved) {
        this.moved = moved;
    }

    /** Reads more than {@link #toString} writes, so the caller compares the two. */
    static Row parse(String text) {
        String[] parts = text.substring(3).split(";", -1);
        if (text.startsWith("v1:")) {
            return new Row(0).keep(new Run(Run.Id.VERSION_1, 0, Ranges.parse(parts[0]), new Ranges()));
        }
        Row row = new Row(Envelope.inRange("moved number", Long.parseLong(parts[0]), 0, Envelope.MAX_NUMBER));
        for (int i = 1; i < parts.length; i++) {
            row.keep(Run.parse(parts[i]));
        }
        return row;
    }

    Row keep(Run run) {
        if (run.used.count() > 0) {
            runs.put(run.id, run);
        }
        return this;
    }

    @Nullable
    Run run(Run.Id id) {
        return runs.get(id);
    }

    Collection<Run> runs() {
        return runs.values();
    }

    long highest() {
        return Math.max(moved, highest(runs.values()));
    }

    /** Among the runs that are in this row. */
    long highest(int origin) {
        return highest(runs.subMap(new Run.Id(origin, 0), true, new Run.Id(origin, -1), true)
                .values());
    }

    private static long highest(Collection<Run> some) {
        long highest = 0;
        for (Run run : some) {
            highest = Math.max(highest, run.used.highest());
        }
        return highest;
    }

    boolean mayContain(long sequence) {
        return (sequence > 0 && sequence <= moved)
                || runs.values().stream()
                        .anyMatch(run -> (sequence > 0 && sequence <= run.below) || run.used.contains(sequence));
    }

    /** Its text may be too long for a store. */
    Sequences toSequences() {
        // An outbox's row has one origin at most.
        return new Sequences(
                toString(), highest(), runs.isEmpty() ? 0 : runs.firstKey().origin());
    }

    @Override
    public String toString() {
        Run old = runs.get(Run.Id.VERSION_1);
        if (moved == 0 && runs.isEmpty()) {
            return "v1:";
        }
        if (moved == 0 && runs.size() == 1 && old != null && old.below == 0 && old.unconfirmed.count() == 0) {
            return old.used.appendTo(new StringBuilder("v1:")).toString();
        }
        StringBuilder text = new StringBuilder(64).append("v2:").append(moved);
        runs.values().forEach(run -> run.appendTo(text.append(';')));
        return text.toString();
    }
}
