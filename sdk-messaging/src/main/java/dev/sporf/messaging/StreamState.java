package dev.sporf.messaging;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * A stream's {@link Sequences}, opened for change. Not thread-safe.
 *
 * <p>Its text is bounded, so it must forget. The invariant: <b>what is forgotten is refused.</b> A run
 * that is dropped raises {@code horizon} past all its times, and a gap that is closed counts as used.
 */
final class StreamState {
    /** The length of the longest text, which stores may have as a column's width. */
    static final int MAX_TEXT = 2213;

    /** So many runs always fit, once their gaps are forgotten. */
    private static final int KEPT_RUNS = 16;

    /** A range takes at least four characters. */
    private static final int MAX_RANGES = MAX_TEXT / 4;

    /** What the state says of a genuine message. */
    enum Standing {
        NEW,
        /** It went to the listener before, and that call is not known to have returned. */
        UNCONFIRMED,
        REPLAY,
        FORGOTTEN
    }

    private final NavigableMap<Run.Id, Run> runs = new TreeMap<>();

    /** Messages from before this time may belong to a run that was dropped. */
    private long horizon;

    /** Reads more than {@link #text} writes, so the caller compares the two. */
    static StreamState parse(String text) {
        StreamState state = new StreamState();
        String[] parts = text.substring(3).split(";", -1);
        if (text.startsWith("v1:")) {
            state.keep(new Run(Run.Id.VERSION_1, Ranges.parse(parts[0]), new Ranges()));
            return state;
        }
        state.horizon = Envelope.inRange("horizon", Long.parseLong(parts[0]), 0, Envelope.MAX_NUMBER + 1);
        for (int i = 1; i < parts.length; i++) {
            state.keep(Run.parse(parts[i]));
        }
        return state;
    }

    private void keep(Run run) {
        if (run.used.count() > 0) {
            runs.put(run.id, run);
        }
    }

    private Run run(Run.Id id) {
        return runs.computeIfAbsent(id, unused -> new Run(id, new Ranges(), new Ranges()));
    }

    /** The origin of an outbox's state, which has one at most. */
    int origin() {
        return runs.isEmpty() ? 0 : runs.firstKey().origin();
    }

    long highest() {
        long highest = 0;
        for (Run run : runs.values()) {
            highest = Math.max(highest, run.used.highest());
        }
        return highest;
    }

    long highest(int origin) {
        long highest = 0;
        for (Run run : runs.subMap(new Run.Id(origin, 0), true, new Run.Id(origin, -1), true)
                .values()) {
            highest = Math.max(highest, run.used.highest());
        }
        return highest;
    }

    boolean contains(long sequence) {
        return runs.values().stream().anyMatch(run -> run.used.contains(sequence));
    }

    Standing standing(Envelope envelope) {
        Run run = runs.get(envelope.runId());
        long sequence = envelope.sequence();
        if (run != null && run.used.contains(sequence)) {
            return run.unconfirmed.contains(sequence)
                    ? Standing.UNCONFIRMED
                    : sequence <= run.forgotten ? Standing.FORGOTTEN : Standing.REPLAY;
        }
        return envelope.run() != 0 && envelope.millis() < horizon ? Standing.FORGOTTEN : Standing.NEW;
    }

    /** Uses up a new message's number, unconfirmed. */
    void use(Envelope envelope) {
        Run run = run(envelope.runId());
        run.used.add(envelope.sequence(), envelope.sequence());
        run.unconfirmed.add(envelope.sequence(), envelope.sequence());
        if (envelope.run() != 0) {
            run.latest = Math.max(run.latest, envelope.millis());
        }
    }

    void confirm(Envelope envelope) {
        run(envelope.runId()).unconfirmed.remove(envelope.sequence());
    }

    /** Returns as much as fits in a store. This object forgets nothing. */
    Sequences toSequences() {
        String text = text();
        return text.length() <= MAX_TEXT
                ? new Sequences(text, highest(), origin())
                : Sequences.parse(parse(text).shrink());
    }

    /** Drops the runs that fell silent first, down to {@link #KEPT_RUNS}, and then the oldest detail of the rest. */
    private String shrink() {
        for (Run run : runs.values()) {
            while (run.detail() > MAX_RANGES) {
                run.forgetOldest();
            }
        }
        // Version 1's run stays, since its stored state has no time to raise the horizon to.
        Deque<Run> oldest = new ArrayDeque<>(runs.values().stream()
                .filter(run -> !run.id.equals(Run.Id.VERSION_1))
                .sorted(Comparator.comparingLong(run -> run.latest))
                .toList());
        int excess = text().length() - MAX_TEXT;
        while (excess > 0) {
            if (oldest.size() > KEPT_RUNS) {
                Run dropped = oldest.remove();
                runs.remove(dropped.id);
                horizon = Math.max(horizon, dropped.latest + 1);
                excess -= dropped.toString().length() + 1;
            } else {
                Run fullest = Collections.max(runs.values(), Comparator.comparingInt(Run::detail));
                // Several at a time, since measuring costs far more. Each saves at most 34 characters.
                for (int left = Math.min(excess / 34 + 1, fullest.detail() / 4 + 1); left > 0; left--) {
                    fullest.forgetOldest();
                }
                excess = 0;
            }
            if (excess <= 0) {
                excess = text().length() - MAX_TEXT;
            }
        }
        return text();
    }

    String text() {
        Run old = runs.get(Run.Id.VERSION_1);
        if (horizon == 0 && runs.isEmpty()) {
            return "v1:";
        }
        if (horizon == 0
                && runs.size() == 1
                && old != null
                && old.latest + old.forgotten + old.unconfirmed.count() == 0) {
            return "v1:" + old.used;
        }
        StringJoiner text = new StringJoiner(";").add("v2:" + horizon);
        runs.values().forEach(run -> text.add(run.toString()));
        return text.toString();
    }
}
