package dev.sporf.messaging;

import dev.sporf.internal.threads.Faults;
import dev.sporf.internal.threads.StateLock;
import dev.sporf.messaging.Backlogs.Due;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threading of an {@link Inbox}.
 *
 * <p>Receivers only file envelopes in the {@link Backlogs}. One thread at a time, the holder of {@code
 * working}, takes all that is due, verifies it and delivers it. That is the inbox's own thread or, in
 * manual mode, whichever caller needs work done. A request from inside a callback is only noted.
 *
 * <p>{@code lock} guards the backlogs and the mutable fields. It is never held during a public-key
 * operation or user code. If a round throws, its unanswered envelopes and those behind gaps are rejected
 * as undecided, by the rules of {@link Faults}. Parked ones stay.
 */
final class InboxLoop {
    /** What the builder chose. {@code clock} gives nanoseconds, and never runs backward. */
    record Settings(boolean manual, boolean watchAll, long maxBytes, long gapNanos, LongSupplier clock) {}

    private final Settings settings;
    private final Authenticator authenticator;
    private final Answers answers;
    private final Sequencer sequencer;

    private final StateLock working = new StateLock();
    private final StateLock lock = new StateLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Backlogs backlogs;
    private long received;

    /** The weight of all envelopes without an answer: parked, due, being verified or behind a gap. */
    private long bytes;

    /** The round that has been taken and is not finished. Only the working thread uses it. */
    private @Nullable Due taken;

    /** Set when the inbox closes, and complete once every envelope has its answer. */
    private @Nullable CompletableFuture<?> closing;

    InboxLoop(Settings settings, Authenticator authenticator, SequenceStore store, InboxListener listener) {
        this.settings = settings;
        this.authenticator = authenticator;
        answers = new Answers(listener);
        sequencer = new Sequencer(store, answers, authenticator::verifiesAlone);
        backlogs = new Backlogs(settings.watchAll);
        Faults.keepReserve();
    }

    void receive(Envelope envelope) {
        boolean overfull;
        lock.lock();
        try {
            requireOpen();
            Arrival arrival = new Arrival(envelope, received + 1, settings.clock.getAsLong());
            boolean due = backlogs.add(arrival);
            received++;
            bytes += arrival.weight();
            overfull = isOverfull();
            if (due || overfull) {
                workToDo.signal();
            }
            while (isOverfull() && !settings.manual && !working.isHeldByCurrentThread()) {
                lock.await(progress);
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
        return new Watch(backlog, () -> lock.run(() -> backlogs.unwatch(channel)));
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
                done = backlogs.request(List.of());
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
            Throwable fault = null;
            while (true) {
                try {
                    if (fault != null) {
                        recover(fault);
                        fault = null;
                    }
                    Runnable step = nextStep();
                    if (step == null) {
                        return;
                    }
                    step.run();
                } catch (Throwable e) {
                    fault = e;
                    Faults.relieve();
                }
            }
        } finally {
            working.unlock();
        }
    }

    private @Nullable Runnable nextStep() {
        lock.lock();
        try {
            while (true) {
                boolean overfull = isOverfull();
                if (overfull) {
                    backlogs.evict(bytes - lowWater());
                }
                long now = settings.clock.getAsLong();
                // Before a wait can end in a gap, look at what has been parked in its channel meanwhile.
                Predicate<Arrival> mayStopWaiting = arrival -> overfull || isOverdue(arrival, now);
                backlogs.unparkChannelsOf(Stream.concat(
                        sequencer.waiting().takeWhile(mayStopWaiting),
                        backlogs.due().filter(mayStopWaiting)));
                long nanos = nanosToNextGap(now);
                if (backlogs.hasDue() || overfull || nanos <= 0) {
                    // Only what waits behind gaps counts against them, so a flood of forgeries ends no wait.
                    long maxWaitingBytes = closing != null ? 0 : overfull ? lowWater() : Long.MAX_VALUE;
                    Due due = backlogs.take();
                    taken = due;
                    return () -> run(due, now, maxWaitingBytes);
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

    private boolean isOverdue(Arrival arrival, long now) {
        return now - arrival.nanos >= settings.gapNanos;
    }

    private long nanosToNextGap(long now) {
        OptionalLong since = sequencer.waitingSince();
        return since.isEmpty() ? Long.MAX_VALUE : settings.gapNanos - (now - since.getAsLong());
    }

    /**
     * Gaps are judged as of {@code now}, when the round was taken. What has arrived since may fill
     * one, and the inbox's own slowness should not make that message late.
     */
    private void run(Due due, long now, long maxWaitingBytes) {
        Faults.keepReserve();
        sequencer.round(
                authenticator.check(due, answers),
                oldest -> isOverdue(oldest, now) || sequencer.waitingBytes() > maxWaitingBytes);
        finish(due);
    }

    private void recover(Throwable fault) {
        Due due = taken;
        if (due != null) {
            sequencer.abandon(fault);
            due.arrivals().forEach(arrival -> answers.undecided(arrival, "the inbox", fault));
            finish(due);
        }
        Faults.warn(Answers.LOG, "an Inbox's work failed, and the inbox goes on", fault);
    }

    private void finish(Due due) {
        lock.run(() -> {
            bytes -= answers.takeFreedBytes();
            progress.signalAll();
        });
        for (Backlogs.Request request : due.requests) {
            Faults.complete(request.done, new Watch.Cost(request.arrivals.size(), request.signatureChecks));
        }
        taken = null;
    }

    Inbox.Stats stats() {
        long operations = authenticator.publicKeyOperations();
        lock.lock();
        try {
            long delivered = answers.delivered.get();
            long rejected = answers.rejected.get();
            return new Inbox.Stats(
                    delivered,
                    answers.failed.get(),
                    rejected,
                    answers.gaps.get(),
                    received - delivered - rejected,
                    bytes,
                    operations);
        } finally {
            lock.unlock();
        }
    }
}
