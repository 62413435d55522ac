package dev.sporf.messaging;

import dev.sporf.messaging.Authenticator.Genuine;
import dev.sporf.messaging.Rejection.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Puts genuine envelopes in order, and drops replays. Only an inbox's working thread uses it.
 *
 * <p>The invariant: <b>the listener hears of a message only after the store holds its number.</b>
 * Each round reads the store afresh, so between rounds there is nothing here to lose or to go stale,
 * except the envelopes that wait behind a gap. Nothing unverified gets this far, so a forgery cannot
 * take a number, open a gap or cause a look-up.
 */
final class Sequencer {
    private static final Comparator<Genuine> BY_ARRIVAL =
            Comparator.comparingLong(message -> message.arrival().serial());

    private final SequenceStore store;
    private final InboxListener listener;
    private final Predicate<Envelope> verifiesAlone;

    /** The envelopes that wait, by stream and number. No inner map is empty between rounds. */
    private final Map<StreamId, NavigableMap<Long, Genuine>> held = new HashMap<>();

    /** The same envelopes, except those that this round has resolved to release. */
    private final NavigableSet<Genuine> waiting = new TreeSet<>(BY_ARRIVAL);

    private long waitingBytes;

    /** A message to deliver: {@code previous} is the highest number before it, {@code rank} its turn. */
    private record Release(Delivery delivery, long previous, long rank) {}

    /** The listener must not throw. */
    Sequencer(SequenceStore store, InboxListener listener, Predicate<Envelope> verifiesAlone) {
        this.store = store;
        this.listener = listener;
        this.verifiesAlone = verifiesAlone;
    }

    long waitingBytes() {
        return waitingBytes;
    }

    /** When the envelope that has waited longest arrived. */
    OptionalLong waitingSince() {
        return waiting.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(waiting.first().arrival().nanos());
    }

    /** The envelopes that wait behind gaps, oldest first. */
    Stream<Arrival> waiting() {
        return waiting.stream().map(Genuine::arrival);
    }

    /**
     * Takes new envelopes and delivers all that it can, with one write to the store.
     *
     * @param overdue whether to stop waiting for what precedes the oldest waiting envelope
     */
    void round(List<Genuine> arrivals, Predicate<Arrival> overdue) {
        // For each stream that may move: the number up to which gaps are no longer waited for.
        Map<StreamId, Long> touched = new HashMap<>();
        arrivals.sort(BY_ARRIVAL);
        for (Genuine message : arrivals) {
            hold(message);
            touched.put(message.envelope().stream(), 0L);
        }
        while (!waiting.isEmpty() && overdue.test(waiting.first().arrival())) {
            Genuine oldest = waiting.first();
            stopWaiting(oldest);
            touched.merge(oldest.envelope().stream(), oldest.envelope().sequence(), Math::max);
        }
        Map<StreamId, Sequences> changes = new HashMap<>();
        List<Release> releases = new ArrayList<>();
        touched.forEach((stream, giveUpTo) -> advance(stream, giveUpTo, changes, releases));
        if (!releases.isEmpty()) {
            releases.sort(Comparator.comparingLong(Release::rank));
            commit(changes, releases);
        }
    }

    private void hold(Genuine message) {
        Envelope envelope = message.envelope();
        NavigableMap<Long, Genuine> line = held.computeIfAbsent(envelope.stream(), unused -> new TreeMap<>());
        Genuine first = line.get(envelope.sequence());
        if (first == null) {
            startWaiting(line, message);
        } else if (isBetterCopy(envelope, first.envelope())) {
            stopWaiting(first);
            // It takes over the first copy's turn and deadline.
            Arrival place = first.arrival();
            startWaiting(line, new Genuine(new Arrival(envelope, place.serial(), place.nanos()), message.key()));
            rejectReplay(first.envelope());
        } else {
            rejectReplay(envelope);
        }
    }

    /** A splice vouches for a copy whose own head signature is damaged, but that copy convinces nobody else. */
    private boolean isBetterCopy(Envelope copy, Envelope first) {
        return !Arrays.equals(copy.signature, first.signature)
                && verifiesAlone.test(copy)
                && !verifiesAlone.test(first);
    }

    private void startWaiting(Map<Long, Genuine> line, Genuine message) {
        line.put(message.envelope().sequence(), message);
        waiting.add(message);
        waitingBytes += message.arrival().weight();
    }

    private void stopWaiting(Genuine message) {
        if (waiting.remove(message)) {
            waitingBytes -= message.arrival().weight();
        }
    }

    private void advance(StreamId stream, long giveUpTo, Map<StreamId, Sequences> changes, List<Release> releases) {
        NavigableMap<Long, Genuine> line = held.getOrDefault(stream, Collections.emptyNavigableMap());
        Sequences used;
        long highest;
        try {
            used = store.load(stream);
            highest = used.highest();
        } catch (Throwable e) {
            held.remove(stream);
            for (Genuine message : line.values()) {
                stopWaiting(message);
                rejectUndecided(message.envelope(), e);
            }
            return;
        }
        long rank = 0;
        while (!line.isEmpty() && line.firstKey() <= Math.max(highest + 1, giveUpTo)) {
            Genuine message = line.pollFirstEntry().getValue();
            stopWaiting(message);
            long sequence = message.envelope().sequence();
            if (used.contains(sequence)) {
                rejectReplay(message.envelope());
                continue;
            }
            // Streams interleave as they arrived, but no message goes ahead of a lower number of its own.
            rank = Math.max(rank, message.arrival().serial());
            releases.add(
                    new Release(new Delivery(message.envelope(), message.key(), sequence < highest), highest, rank));
            used = used.with(sequence, sequence);
            highest = used.highest();
            changes.put(stream, used);
        }
        if (line.isEmpty()) {
            held.remove(stream);
        }
    }

    private void commit(Map<StreamId, Sequences> changes, List<Release> releases) {
        List<Delivery> deliveries = releases.stream().map(Release::delivery).toList();
        try {
            store.save(Collections.unmodifiableMap(changes), deliveries);
        } catch (Throwable e) {
            deliveries.forEach(delivery -> rejectUndecided(delivery.envelope(), e));
            return;
        }
        for (Release release : releases) {
            Envelope envelope = release.delivery.envelope();
            if (envelope.sequence() > release.previous + 1) {
                listener.gap(envelope.stream(), release.previous + 1, envelope.sequence() - 1);
            }
            if (release.delivery.isLate()) {
                listener.late(release.delivery);
            } else {
                listener.delivered(release.delivery);
            }
        }
    }

    private void rejectReplay(Envelope envelope) {
        listener.rejected(new Rejection(envelope, Reason.REPLAY, "replay: this number is used up", null));
    }

    private void rejectUndecided(Envelope envelope, Throwable cause) {
        listener.rejected(new Rejection(envelope, Reason.UNDECIDED, "the sequence store failed: " + cause, cause));
    }
}
