package dev.sporf.messaging;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * An inbox's unverified envelopes: those parked in unwatched channels, and those that are due. The
 * inbox's lock guards it. Each change allocates first, so one that runs out of memory loses no envelope.
 */
final class Backlogs {
    private final boolean watchAll;
    private final Map<String, Integer> watchers = new HashMap<>();

    /** The channel that has been parked longest comes first. */
    private final Map<String, List<Arrival>> parked = new LinkedHashMap<>();

    private Due due = new Due();

    /** Envelopes whose cost someone awaits. */
    static final class Request {
        final List<Arrival> arrivals;
        final CompletableFuture<Watch.Cost> done = new CompletableFuture<>();
        long signatureChecks;

        private Request(List<Arrival> arrivals) {
            this.arrivals = arrivals;
        }
    }

    /** The work of one round. It gathers while the worker is busy, so under load one operation covers more. */
    static final class Due {
        final List<Request> requests = new ArrayList<>();
        final List<Arrival> others = new ArrayList<>();

        /** The weight of all its envelopes. */
        long bytes;

        boolean isEmpty() {
            return requests.isEmpty() && others.isEmpty();
        }

        /** Those of each request in turn, and then the others. */
        Stream<Arrival> arrivals() {
            return Stream.concat(requests.stream().flatMap(request -> request.arrivals.stream()), others.stream());
        }
    }

    Backlogs(boolean watchAll) {
        this.watchAll = watchAll;
    }

    /** Files an envelope, and returns whether it is due. */
    boolean add(Arrival arrival) {
        String channel = arrival.envelope.channel();
        if (watchAll || watchers.containsKey(channel)) {
            due.others.add(arrival);
            due.bytes += arrival.weight();
            return true;
        }
        parked.computeIfAbsent(channel, unused -> new ArrayList<>(1)).add(arrival);
        return false;
    }

    private void makeDue(List<Arrival> backlog) {
        long bytes = weight(backlog);
        due.others.addAll(backlog);
        due.bytes += bytes;
    }

    private static long weight(List<Arrival> arrivals) {
        long bytes = 0;
        for (Arrival arrival : arrivals) {
            bytes += arrival.weight();
        }
        return bytes;
    }

    CompletableFuture<Watch.Cost> watch(String channel) {
        CompletableFuture<Watch.Cost> done = request(parked.getOrDefault(channel, List.of()));
        parked.remove(channel);
        watchers.merge(channel, 1, Integer::sum);
        return done;
    }

    void unwatch(String channel) {
        watchers.computeIfPresent(channel, (unused, count) -> count == 1 ? null : count - 1);
    }

    /** Makes these envelopes due. The future completes after the round that takes all that is due now. */
    CompletableFuture<Watch.Cost> request(List<Arrival> arrivals) {
        Request request = new Request(arrivals);
        long bytes = weight(arrivals);
        due.requests.add(request);
        due.bytes += bytes;
        return request.done;
    }

    /** Makes the oldest channels due, until {@code bytes} are due. Each goes whole, as one chain. */
    void evict(long bytes) {
        Iterator<List<Arrival>> oldest = parked.values().iterator();
        while (due.bytes < bytes && oldest.hasNext()) {
            makeDue(oldest.next());
            oldest.remove();
        }
    }

    boolean hasDue() {
        return !due.isEmpty();
    }

    Stream<Arrival> due() {
        return due.arrivals();
    }

    /** Makes due whatever is parked in these envelopes' channels. */
    void unparkChannelsOf(Stream<Arrival> arrivals) {
        if (parked.isEmpty()) {
            return;
        }
        for (Arrival arrival : arrivals.toList()) {
            List<Arrival> backlog = parked.get(arrival.envelope.channel());
            if (backlog != null) {
                makeDue(backlog);
                parked.remove(arrival.envelope.channel());
            }
        }
    }

    Due take() {
        Due taken = due;
        due = new Due();
        return taken;
    }
}
