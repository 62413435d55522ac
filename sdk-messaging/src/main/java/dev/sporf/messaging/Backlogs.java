package dev.sporf.messaging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An inbox's unverified envelopes: those parked in unwatched channels, and those that are due. A
 * channel's envelopes become due in the order of arrival. The inbox's lock guards it.
 */
final class Backlogs {
    private final boolean watchAll;
    private final Map<String, Integer> watchers = new HashMap<>();

    /** The channel that has been parked longest comes first. */
    private final Map<String, List<Arrival>> parked = new LinkedHashMap<>();

    private final Deque<Job> due = new ArrayDeque<>();

    /** Envelopes to verify together. If someone awaits their cost, no others join them. */
    record Job(List<Arrival> arrivals, @Nullable CompletableFuture<Watch.Cost> done) {}

    Backlogs(boolean watchAll) {
        this.watchAll = watchAll;
    }

    /** Files an envelope, and returns whether it is due. */
    boolean add(Arrival arrival) {
        String channel = arrival.envelope().channel();
        boolean watched = watchAll || watchers.containsKey(channel);
        (watched ? lastJob() : parked.computeIfAbsent(channel, unused -> new ArrayList<>(1))).add(arrival);
        return watched;
    }

    CompletableFuture<Watch.Cost> watch(String channel) {
        watchers.merge(channel, 1, Integer::sum);
        List<Arrival> backlog = parked.remove(channel);
        return await(backlog == null ? List.of() : backlog);
    }

    void unwatch(String channel) {
        watchers.computeIfPresent(channel, (unused, count) -> count == 1 ? null : count - 1);
    }

    /** Makes these envelopes a job of their own, after all that is due now. */
    CompletableFuture<Watch.Cost> await(List<Arrival> arrivals) {
        CompletableFuture<Watch.Cost> done = new CompletableFuture<>();
        due.add(new Job(arrivals, done));
        return done;
    }

    /** Makes the oldest channels due, until they add up to {@code bytes}. Each goes whole, as one chain. */
    void evict(long bytes) {
        Iterator<List<Arrival>> oldest = parked.values().iterator();
        for (long freed = 0; freed < bytes && oldest.hasNext(); oldest.remove()) {
            List<Arrival> backlog = oldest.next();
            lastJob().addAll(backlog);
            freed += backlog.stream().mapToLong(Arrival::weight).sum();
        }
    }

    /** When the first envelope of the next job arrived, if that job has any. */
    OptionalLong dueSince() {
        return due.isEmpty() || due.getFirst().arrivals.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(due.getFirst().arrivals.get(0).nanos());
    }

    @Nullable
    Job poll() {
        return due.poll();
    }

    /** Arrivals gather while the worker is busy, so under load one operation covers more of them. */
    private List<Arrival> lastJob() {
        if (due.isEmpty() || due.getLast().done != null) {
            due.add(new Job(new ArrayList<>(), null));
        }
        return due.getLast().arrivals;
    }
}
