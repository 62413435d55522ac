package dev.sporf.messaging;

import dev.sporf.messaging.Authenticator.Genuine;
import dev.sporf.messaging.Backlogs.Job;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threading of an {@link Inbox}.
 *
 * <p>Receivers only file envelopes in the {@link Backlogs}. One thread at a time, the holder of {@code
 * working}, takes the next job, verifies it and delivers it. That is the inbox's own thread or, in
 * manual mode, whichever caller needs work done. A request from inside a callback is only noted.
 *
 * <p>{@code lock} guards the backlogs and the mutable fields. It is never held during a public-key
 * operation or user code.
 */
final class InboxLoop {
    /** What the builder chose. {@code clock} gives nanoseconds, and never runs backward. */
    record Settings(boolean manual, boolean watchAll, long maxBytes, long gapNanos, LongSupplier clock) {}

    private final Settings settings;
    private final Authenticator authenticator;
    private final GuardedListener listener;
    private final Sequencer sequencer;

    private final ReentrantLock working = new ReentrantLock();
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Backlogs backlogs;
    private long received;

    /** The weight of all envelopes without an answer: parked, due, being verified or behind a gap. */
    private long bytes;

    /** Set when the inbox closes, and complete once every envelope has its answer. */
    private @Nullable CompletableFuture<?> closing;

    InboxLoop(Settings settings, Authenticator authenticator, SequenceStore store, InboxListener listener) {
        this.settings = settings;
        this.authenticator = authenticator;
        this.listener = new GuardedListener(listener);
        sequencer = new Sequencer(store, this.listener);
        backlogs = new Backlogs(settings.watchAll);
    }

    void receive(Envelope envelope) {
        boolean overfull;
        lock.lock();
        try {
            requireOpen();
            Arrival arrival = new Arrival(envelope, ++received, settings.clock.getAsLong());
            bytes += arrival.weight();
            overfull = isOverfull();
            if (backlogs.add(arrival) || overfull) {
                workToDo.signal();
            }
            while (isOverfull() && !settings.manual && !working.isHeldByCurrentThread()) {
                progress.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
        if (overfull) {
            workIfManual();
        }
    }

    Watch open(String channel) {
        CompletableFuture<Watch.Cost> backlog;
        lock.lock();
        try {
            requireOpen();
            backlog = backlogs.watch(channel);
            workToDo.signal();
        } finally {
            lock.unlock();
        }
        workIfManual();
        return new Watch(backlog, () -> update(() -> backlogs.unwatch(channel)));
    }

    /** Waits for all that is due or, if {@code close}, for everything. */
    void drain(boolean close) {
        CompletableFuture<?> done;
        lock.lock();
        try {
            if (closing != null) {
                done = closing;
            } else {
                backlogs.evict(close ? Long.MAX_VALUE : 0);
                done = backlogs.await(List.of());
                closing = close ? done : null;
                workToDo.signal();
            }
        } finally {
            lock.unlock();
        }
        workIfManual();
        if (!working.isHeldByCurrentThread()) {
            done.join();
        }
    }

    private void requireOpen() {
        if (closing != null) {
            throw new IllegalStateException("the inbox is closed");
        }
    }

    private boolean isOverfull() {
        return bytes > settings.maxBytes;
    }

    /** What a full inbox shrinks to. Freeing a quarter at once shares the store's transaction among many. */
    private long lowWater() {
        return settings.maxBytes - settings.maxBytes / 4;
    }

    private void workIfManual() {
        if (settings.manual && !working.isHeldByCurrentThread()) {
            work();
        }
    }

    /** Works until there is nothing to do, if manual, and otherwise until the inbox is closed and empty. */
    void work() {
        working.lock();
        try {
            for (Runnable step = nextStep(); step != null; step = nextStep()) {
                step.run();
            }
        } finally {
            working.unlock();
        }
    }

    private @Nullable Runnable nextStep() {
        lock.lock();
        try {
            while (true) {
                Job job = backlogs.poll();
                if (job == null && isOverfull()) {
                    backlogs.evict(bytes - lowWater());
                    job = backlogs.poll();
                }
                if (job != null) {
                    boolean last = closing != null && job.done() == closing;
                    return step(job, last ? 0 : Long.MAX_VALUE);
                }
                // Gaps give way to memory only when nothing is parked, so forgeries cannot hurry them.
                long nanos = nanosToNextGap();
                if (isOverfull() || nanos <= 0) {
                    return step(new Job(List.of(), null), isOverfull() ? lowWater() : Long.MAX_VALUE);
                }
                if (settings.manual || closing != null) {
                    return null;
                }
                try {
                    workToDo.awaitNanos(nanos);
                } catch (InterruptedException e) {
                    // This is the inbox's own thread, and only close ends it.
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private long nanosToNextGap() {
        OptionalLong since = sequencer.waitingSince();
        return since.isEmpty() ? Long.MAX_VALUE : settings.gapNanos - (settings.clock.getAsLong() - since.getAsLong());
    }

    /**
     * A gap is judged as of the moment when the oldest envelope that is still due arrived. That one
     * may be what fills it, and the inbox's own slowness should not make it late.
     */
    private Runnable step(Job job, long maxWaitingBytes) {
        long now = backlogs.dueSince().orElseGet(settings.clock);
        return () -> run(job, now, maxWaitingBytes);
    }

    private void run(Job job, long now, long maxWaitingBytes) {
        long operations = authenticator.publicKeyOperations();
        long before = sequencer.waitingBytes()
                + job.arrivals().stream().mapToLong(Arrival::weight).sum();
        List<Genuine> genuine = authenticator.check(job.arrivals(), listener::rejected);
        sequencer.round(
                genuine,
                oldest -> settings.gapNanos == 0
                        || now - oldest.nanos() >= settings.gapNanos
                        || sequencer.waitingBytes() > maxWaitingBytes);
        update(() -> {
            bytes -= before - sequencer.waitingBytes();
            progress.signalAll();
        });
        CompletableFuture<Watch.Cost> done = job.done();
        if (done != null) {
            done.complete(new Watch.Cost(job.arrivals().size(), authenticator.publicKeyOperations() - operations));
        }
    }

    Inbox.Stats stats() {
        long operations = authenticator.publicKeyOperations();
        lock.lock();
        try {
            long delivered = listener.delivered.get();
            long rejected = listener.rejected.get();
            return new Inbox.Stats(
                    delivered, rejected, listener.gaps.get(), received - delivered - rejected, bytes, operations);
        } finally {
            lock.unlock();
        }
    }

    private void update(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
