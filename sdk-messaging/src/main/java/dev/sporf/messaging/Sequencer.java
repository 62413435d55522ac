package dev.sporf.messaging;

import static java.util.stream.Collectors.toCollection;

import dev.sporf.messaging.Authenticator.Genuine;
import dev.sporf.messaging.Rejection.Reason;
import dev.sporf.messaging.StreamState.Standing;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts genuine envelopes in order, and drops replays. Only an inbox's working thread uses it.
 *
 * <p>Each {@link Round} reads the store afresh, so between rounds there is nothing here to lose or to go
 * stale, except the envelopes that wait behind a gap. Nothing unverified gets this far, so a forgery
 * cannot take a number, open a gap or cause a look-up.
 */
final class Sequencer {
    private static final Comparator<Genuine> BY_ARRIVAL = Comparator.comparingLong(message -> message.place().serial);

    /** Two envelopes of a line are copies if they are equal in this order. */
    private static final Comparator<Envelope> BY_NUMBER =
            Comparator.comparingLong(Envelope::sequence).thenComparingLong(Envelope::run);

    private final SequenceStore store;
    private final Answers answers;
    private final Predicate<Envelope> verifiesAlone;

    /** The envelopes that wait. No inner map is empty between rounds. */
    private final Map<Line, NavigableMap<Envelope, Genuine>> held = new HashMap<>();

    /** The same envelopes, except those that this round has resolved to release. */
    private final NavigableSet<Genuine> waiting = new TreeSet<>(BY_ARRIVAL);

    private long waitingBytes;
    private @Nullable Round unfinished;

    /** The messages of a stream that one store numbered, which therefore have an order. */
    private record Line(StreamId stream, int origin) implements Comparable<Line> {
        Line(Envelope envelope) {
            this(envelope.stream(), envelope.origin());
        }

        /** Keeps a hash map quick when someone picks lines whose hash codes collide. */
        @Override
        public int compareTo(Line other) {
            return origin != other.origin ? Integer.compare(origin, other.origin) : stream.compareTo(other.stream);
        }
    }

    Sequencer(SequenceStore store, Answers answers, Predicate<Envelope> verifiesAlone) {
        this.store = store;
        this.answers = answers;
        this.verifiesAlone = verifiesAlone;
    }

    long waitingBytes() {
        return waitingBytes;
    }

    /** When the envelope that has waited longest arrived. */
    OptionalLong waitingSince() {
        return waiting.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(waiting.first().place().nanos);
    }

    /** The places of the envelopes that wait behind gaps, oldest first. */
    Stream<Arrival> waiting() {
        return waiting.stream().map(Genuine::place);
    }

    /**
     * Takes new envelopes and delivers all that it can.
     *
     * @param overdue whether to stop waiting for what precedes the oldest waiting envelope
     */
    void round(List<Genuine> arrivals, Predicate<Arrival> overdue) {
        // For each line that may move: the number up to which gaps are no longer waited for.
        // In order of arrival, which is the order in memory.
        Map<Line, Long> touched = new LinkedHashMap<>();
        arrivals.sort(BY_ARRIVAL);
        for (Genuine message : arrivals) {
            Line line = new Line(message.envelope());
            hold(line, message);
            touched.put(line, 0L);
        }
        while (!waiting.isEmpty() && overdue.test(waiting.first().place())) {
            Genuine oldest = waiting.first();
            stopWaiting(oldest);
            touched.merge(new Line(oldest.envelope()), oldest.envelope().sequence(), Math::max);
        }
        Round round = new Round(store, answers);
        unfinished = round;
        round.readAhead(touched.keySet().stream().map(Line::stream).collect(toCollection(LinkedHashSet::new)));
        touched.forEach((line, giveUpTo) -> advance(line, giveUpTo, round));
        round.deliver();
        unfinished = null;
    }

    /** After a round that threw, rejects all that is here and unanswered. If this throws too, it may be called again. */
    void abandon(Throwable fault) {
        Stream.concat(
                        unfinished == null ? Stream.empty() : unfinished.arrivals(),
                        held.values().stream()
                                .flatMap(line -> line.values().stream())
                                .map(Genuine::arrival))
                .forEach(arrival -> answers.undecided(arrival, "the inbox", fault));
        unfinished = null;
        held.clear();
        waiting.clear();
        waitingBytes = 0;
    }

    private void hold(Line key, Genuine message) {
        Envelope envelope = message.envelope();
        NavigableMap<Envelope, Genuine> line = held.computeIfAbsent(key, unused -> new TreeMap<>(BY_NUMBER));
        Genuine first = line.get(envelope);
        if (first == null) {
            startWaiting(line, message);
        } else if (isBetterCopy(envelope, first.envelope())) {
            rejectReplay(first);
            stopWaiting(first);
            startWaiting(line, new Genuine(message.arrival(), message.key(), first.place()));
        } else {
            rejectReplay(message);
        }
    }

    /** A splice vouches for a copy whose own head signature is damaged, but that copy convinces nobody else. */
    private boolean isBetterCopy(Envelope copy, Envelope first) {
        return !Arrays.equals(copy.signature, first.signature)
                && verifiesAlone.test(copy)
                && !verifiesAlone.test(first);
    }

    private void startWaiting(Map<Envelope, Genuine> line, Genuine message) {
        line.put(message.envelope(), message);
        waiting.add(message);
        waitingBytes += message.arrival().weight();
    }

    private void stopWaiting(Genuine message) {
        if (waiting.remove(message)) {
            waitingBytes -= message.arrival().weight();
        }
    }

    /** A message leaves its line only once it has its answer or is in the round, so that a fault loses none. */
    private void advance(Line key, long giveUpTo, Round round) {
        NavigableMap<Envelope, Genuine> line = held.getOrDefault(key, Collections.emptyNavigableMap());
        StreamState state;
        long highest;
        try {
            state = round.state(key.stream);
            highest = state.highest(key.origin);
        } catch (Throwable e) {
            storeFailed(key, line, e);
            return;
        }
        long rank = 0;
        while (!line.isEmpty() && line.firstKey().sequence() <= Math.max(highest + 1, giveUpTo)) {
            Genuine message = line.firstEntry().getValue();
            Standing standing;
            try {
                standing = state.admit(message.envelope());
            } catch (IOException | RuntimeException e) {
                storeFailed(key, line, e);
                return;
            }
            if (standing == Standing.REPLAY) {
                rejectReplay(message);
            } else {
                // Lines interleave as they arrived, but no message goes ahead of a lower number of its own.
                rank = Math.max(rank, message.place().serial);
                round.add(message, state, standing == Standing.UNCONFIRMED, highest, rank);
                highest = Math.max(highest, message.envelope().sequence());
            }
            stopWaiting(message);
            line.pollFirstEntry();
        }
        if (line.isEmpty()) {
            held.remove(key);
        }
    }

    private void storeFailed(Line key, Map<Envelope, Genuine> line, Throwable cause) {
        for (Genuine message : line.values()) {
            stopWaiting(message);
            answers.undecided(message.arrival(), "the sequence store", cause);
        }
        held.remove(key);
    }

    private void rejectReplay(Genuine message) {
        answers.reject(message.arrival(), Reason.REPLAY, "replay: this number is used up", null);
    }
}
