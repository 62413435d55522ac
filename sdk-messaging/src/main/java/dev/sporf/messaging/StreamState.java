package dev.sporf.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.internal.hash.Sha256;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What an inbox's store holds for one stream, read as it is needed. Not thread-safe.
 *
 * <p>A {@link Row} is bounded, yet <b>nothing is forgotten</b>: what does not fit moves to further rows.
 * A run with too many ranges leaves its lowest in a chain of parts, and a row with too many runs moves
 * them all out. A run's top part returns to the stream's row with its next message, and that copy counts.
 */
final class StreamState {
    /** What the state says of a genuine message. */
    enum Standing {
        NEW,
        /** It went to the listener before, and that call is not known to have returned. */
        UNCONFIRMED,
        REPLAY
    }

    /** Names the part of a run that ends at the number {@code top}, or its top part if that is 0. */
    private record Part(Run.Id run, long top) implements Comparable<Part> {
        @Override
        public int compareTo(Part other) {
            return top != other.top ? Long.compare(top, other.top) : run.compareTo(other.run);
        }
    }

    private final SequenceStore store;
    private final StreamId stream;
    private Row row;

    /** The parts that were sought or put outside {@code row}. */
    private final Map<Part, Run> parts = new TreeMap<>();

    private final Set<Part> unsaved = new TreeSet<>();
    private boolean changed;

    StreamState(SequenceStore store, StreamId stream, Sequences stored) {
        this.store = store;
        this.stream = stream;
        row = stored.open();
    }

    /** The highest number of an origin, in any of its runs. */
    long highest(int origin) throws IOException {
        return Math.max(
                row.highest(origin),
                row.moved == 0 ? 0 : store.load(rowName(origin)).highest());
    }

    /** Judges a message, and uses up its number, unconfirmed, if it is new. The store failing changes nothing. */
    Standing admit(Envelope envelope) throws IOException {
        long sequence = envelope.sequence();
        Part part = partOf(envelope);
        Run run = read(part);
        if (run.used.contains(sequence)) {
            return run.unconfirmed.contains(sequence) ? Standing.UNCONFIRMED : Standing.REPLAY;
        }
        run.unconfirmed.add(sequence, sequence);
        run.used.add(sequence, sequence);
        changed(part, run);
        return Standing.NEW;
    }

    void confirm(Envelope envelope) throws IOException {
        Part part = partOf(envelope);
        Run run = read(part);
        run.unconfirmed.remove(envelope.sequence());
        changed(part, run);
    }

    private Part partOf(Envelope envelope) throws IOException {
        Part part = new Part(envelope.runId(), 0);
        for (Run run = read(part); envelope.sequence() <= run.below; run = read(part)) {
            part = new Part(run.id, run.below);
        }
        return part;
    }

    private Run read(Part part) throws IOException {
        Run run = part.top == 0 ? row.run(part.run) : null;
        if (run == null) {
            run = parts.get(part);
        }
        if (run == null) {
            run = part.top == 0 && row.moved == 0
                    ? null
                    : store.load(rowName(part)).open().run(part.run);
            if (part.top != 0 && (run == null || run.below >= part.top)) {
                throw new IOException(
                        "the store has lost the row of " + rowName(part) + ", which " + stream + " needs");
            }
            run = run != null ? run : new Run(part.run, 0, new Ranges(), new Ranges());
            parts.put(part, run);
        }
        return run;
    }

    private void changed(Part part, Run run) {
        changed = true;
        if (part.top == 0) {
            row.keep(run);
        } else {
            unsaved.add(part);
        }
    }

    /** Adds the rows to save together, if any. If they are not saved, this object is of no more use. */
    void moveChangesTo(Map<StreamId, Sequences> changes) throws IOException {
        if (!changed) {
            return;
        }
        changed = false;
        for (Part part : List.copyOf(unsaved)) {
            shorten(read(part));
        }
        row.runs().forEach(this::shorten);
        Sequences text = row.toSequences();
        if (text.toString().length() > Row.MAX_TEXT) {
            moveRunsOut(changes);
            text = row.toSequences();
        }
        changes.put(stream, text);
        for (Part part : unsaved) {
            changes.put(rowName(part), new Row(0).keep(read(part)).toSequences());
        }
        unsaved.clear();
    }

    private void shorten(Run run) {
        while (!run.fitsInARow()) {
            Run lowest = run.splitOffLowest();
            putAside(new Part(run.id, run.below), lowest);
        }
    }

    private void moveRunsOut(Map<StreamId, Sequences> changes) throws IOException {
        Set<Integer> origins = new HashSet<>();
        for (Run run : row.runs()) {
            putAside(new Part(run.id, 0), run);
            origins.add(run.id.origin());
        }
        for (int origin : origins) {
            changes.put(rowName(origin), Sequences.sent(origin, highest(origin)));
        }
        row = new Row(row.highest());
    }

    private void putAside(Part part, Run run) {
        parts.put(part, run);
        unsaved.add(part);
    }

    private StreamId rowName(int origin) {
        return rowName(Integer.toHexString(origin));
    }

    private StreamId rowName(Part part) {
        return rowName(part.run + "/" + part.top);
    }

    /** The sender stays, so that no choice of a channel's name reaches another sender's rows. */
    private StreamId rowName(String suffix) {
        String channel = HexFormat.of().formatHex(Sha256.hash(stream.channel().getBytes(UTF_8)));
        return new StreamId(stream.sender(), "sporf/" + channel + "/" + suffix);
    }
}
