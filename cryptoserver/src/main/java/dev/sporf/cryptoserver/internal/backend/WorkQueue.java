package dev.sporf.cryptoserver.internal.backend;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one queue from which all back ends pull. Clients take turns, one task each, so a busy one
 * cannot starve another. Every task in the queue suits some back end that is in service. Thread-safe;
 * no future is completed under its lock.
 */
final class WorkQueue {
    private final Set<Backend> inService;

    /** In the order of their next turn. */
    private final Map<String, Deque<Task>> lanes = new LinkedHashMap<>();

    private boolean closed;

    WorkQueue(List<Backend> backends) {
        this.inService = new HashSet<>(backends);
    }

    /** Adds new tasks of one client, unless one of them suits no back end in service. */
    synchronized boolean offer(String client, List<Task> tasks) {
        if (!tasks.stream().allMatch(this::isPossible)) {
            return false;
        }
        lane(client).addAll(tasks);
        notifyAll();
        return true;
    }

    /** The same for a retry or a check, which goes ahead of its client's other tasks. */
    synchronized boolean offerAgain(Task task) {
        if (!isPossible(task)) {
            return false;
        }
        lane(task.job().client).addFirst(task);
        notifyAll();
        return true;
    }

    /** Waits for a task that suits {@code backend}. Returns null once the queue is closed. */
    synchronized @Nullable Task take(Backend backend) throws InterruptedException {
        while (!closed) {
            Task task = inService.contains(backend) ? poll(backend) : null;
            if (task != null) {
                return task;
            }
            wait();
        }
        return null;
    }

    private @Nullable Task poll(Backend backend) {
        for (Deque<Task> lane : lanes.values()) {
            for (Iterator<Task> tasks = lane.iterator(); tasks.hasNext(); ) {
                Task task = tasks.next();
                if (task.suits(backend)) {
                    tasks.remove();
                    endTurn(task.job().client, lane);
                    return task;
                }
            }
        }
        return null;
    }

    private void endTurn(String client, Deque<Task> lane) {
        lanes.remove(client);
        if (!lane.isEmpty()) {
            lanes.put(client, lane);
        }
    }

    /** Forgets a job that has failed or that nobody waits for. */
    synchronized void drop(Job job) {
        lane(job.client).removeIf(task -> task.job().equals(job));
    }

    /** Takes a back end out of service, and returns the tasks that no other can do. */
    synchronized List<Task> setAside(Backend backend) {
        inService.remove(backend);
        return remove(task -> !isPossible(task));
    }

    synchronized void reinstate(Backend backend) {
        inService.add(backend);
        notifyAll();
    }

    synchronized boolean isServing() {
        return !closed && !inService.isEmpty();
    }

    /** Returns the tasks that were waiting. */
    synchronized List<Task> close() {
        closed = true;
        notifyAll();
        return remove(task -> true);
    }

    private boolean isPossible(Task task) {
        return !closed && inService.stream().anyMatch(task::suits);
    }

    private Deque<Task> lane(String client) {
        return lanes.computeIfAbsent(client, name -> new ArrayDeque<>());
    }

    private List<Task> remove(Predicate<Task> which) {
        List<Task> removed = new ArrayList<>();
        for (Deque<Task> lane : lanes.values()) {
            lane.stream().filter(which).forEach(removed::add);
            lane.removeIf(which);
        }
        return removed;
    }
}
