package dev.sporf.messaging;

import dev.sporf.internal.threads.Faults;
import dev.sporf.messaging.Authenticator.Genuine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The deliveries that an inbox makes together, and their two writes to the store.
 *
 * <p>The invariant: <b>the listener hears of a message only after the store holds its number as
 * unconfirmed, and the number is confirmed only after the listener has returned.</b> So whenever the
 * process dies, a message that is offered again is neither lost nor repeated without a mark.
 */
final class Round {
    private final SequenceStore store;
    private final Answers answers;
    private final Map<StreamId, StreamState> states = new LinkedHashMap<>();
    private Map<StreamId, Sequences> readAhead = Map.of();
    private final List<Release> releases = new ArrayList<>();

    /** A message to deliver: {@code previous} is its origin's highest number before it, {@code rank} its turn. */
    private record Release(Arrival arrival, Delivery delivery, StreamState state, long previous, long rank) {}

    Round(SequenceStore store, Answers answers) {
        this.store = store;
        this.answers = answers;
    }

    /** Reads these streams in one call. If that fails, {@link #state} reads each alone, so that a damaged row fails only its own. */
    void readAhead(Set<StreamId> streams) {
        if (streams.size() < 2) {
            return;
        }
        try {
            readAhead = store.loadAll(streams);
        } catch (IOException | RuntimeException e) {
            readAhead = Map.of();
        }
    }

    /** Reads a stream from the store, once. */
    StreamState state(StreamId stream) throws IOException {
        StreamState state = states.get(stream);
        if (state == null) {
            Sequences stored = readAhead.get(stream);
            state = new StreamState(store, stream, stored != null ? stored : store.load(stream));
            states.put(stream, state);
        }
        return state;
    }

    /** Takes a message to deliver, whose origin has reached {@code previous}, and whose number is used up. */
    void add(Genuine message, StreamState state, boolean repeat, long previous, long rank) {
        Envelope envelope = message.envelope();
        boolean late = repeat ? envelope.sequence() < previous : envelope.sequence() <= previous;
        Delivery delivery = new Delivery(envelope, message.key(), late, repeat);
        releases.add(new Release(message.arrival(), delivery, state, previous, rank));
    }

    Stream<Arrival> arrivals() {
        return releases.stream().map(Release::arrival);
    }

    void deliver() {
        releases.sort(Comparator.comparingLong(Release::rank));
        // The store had a repeat when it first came, so it is not given that again.
        List<Delivery> fresh = releases.stream()
                .map(Release::delivery)
                .filter(delivery -> !delivery.mayBeRepeat())
                .toList();
        try {
            if (!fresh.isEmpty()) {
                store.save(changes(), fresh);
            }
        } catch (Throwable e) {
            releases.forEach(release -> answers.undecided(release.arrival, "the sequence store", e));
            return;
        }
        List<Release> returned = new ArrayList<>(releases.size());
        for (Release release : releases) {
            Envelope envelope = release.delivery.envelope();
            if (envelope.sequence() > release.previous + 1) {
                answers.gap(envelope.stream(), release.previous + 1, envelope.sequence() - 1);
            }
            if (answers.deliver(release.arrival, release.delivery)) {
                returned.add(release);
            }
        }
        confirm(returned);
    }

    private void confirm(List<Release> returned) {
        try {
            for (Release release : returned) {
                release.state.confirm(release.delivery.envelope());
            }
            if (!returned.isEmpty()) {
                store.save(changes());
            }
        } catch (Throwable e) {
            Faults.warn(Answers.LOG, "cannot confirm deliveries, so a copy of one would be delivered as a repeat", e);
        }
    }

    private Map<StreamId, Sequences> changes() throws IOException {
        Map<StreamId, Sequences> changes = new LinkedHashMap<>(2 * states.size());
        for (StreamState state : states.values()) {
            state.moveChangesTo(changes);
        }
        return Collections.unmodifiableMap(changes);
    }
}
