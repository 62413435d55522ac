package dev.sporf;

import dev.sporf.VerificationException.Reason;
import dev.sporf.internal.threads.Faults;
import dev.sporf.internal.threads.StateLock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The threading of a {@link VerifyQueue}.
 *
 * <p>Submitters hash their own messages and file them in the {@link SpliceGraph}. One thread at a
 * time, the holder of {@code working}, does the rest: it asks the key ring, does public-key
 * operations and runs callbacks. That is the queue's own thread or, in manual mode, whichever
 * caller needs work done. Each round answers what is decided, and then settles the one seal that
 * the {@link VerifyAgenda} names. A request from inside a callback is only noted, and a later round
 * meets it, so the stack never grows.
 *
 * <p>{@code lock} guards the graph, the agenda and the fault. It is never held during a public-key
 * operation or user code, so messages keep arriving, and the next operation covers more of them.
 *
 * <p>A fault, such as an {@link OutOfMemoryError}, may leave the graph half changed, and a verdict must
 * not rest on that. So the worker clears it, fails every message in {@code held}, and goes on.
 */
final class VerifyingLoop {
    /** After so many answers, the queue's own thread may pause for a tenth of a millisecond. */
    private static final int ANSWERS_BEFORE_PAUSE = 8;

    private static final long PAUSE_NANOS = 100_000;

    private final Verifier verifier;
    private final boolean lazy;
    private final boolean manual;

    private final StateLock working = new StateLock();
    private final StateLock lock = new StateLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition room = lock.newCondition();
    private final SpliceGraph graph;
    private final HeldMessages held = new HeldMessages();
    private final VerifyAgenda agenda;

    /** While this is set, nothing is added to the graph or decided by it. */
    private @Nullable Throwable fault;

    private final AtomicLong operations = new AtomicLong();

    VerifyingLoop(Verifier verifier, boolean lazy, boolean manual, int capacity, long maxBytes) {
        this.verifier = verifier;
        this.lazy = lazy;
        this.manual = manual;
        graph = new SpliceGraph(verifier.context);
        agenda = new VerifyAgenda(graph, held, !lazy && !manual, capacity, maxBytes);
        Faults.keepReserve();
    }

    <C> void submit(Unverified message, C content, BiFunction<ParsedSignature, C, byte[]> leafOf, byte[] signature) {
        Objects.requireNonNull(content, "message");
        Runnable filing;
        try {
            ParsedSignature parsed = new ParsedSignature(signature);
            byte[] leaf = leafOf.apply(parsed, content);
            filing = () -> graph.add(message, parsed, leaf);
        } catch (VerificationException e) {
            filing = () -> graph.addRefused(message, e);
        }
        boolean open;
        boolean overfull = false;
        lock.lock();
        try {
            open = !agenda.isClosed();
            if (open) {
                hold(message, filing);
                overfull = agenda.isOverfull();
                if (overfull || !lazy || graph.hasDecided() || fault != null) {
                    workToDo.signal();
                }
            }
        } finally {
            lock.unlock();
        }
        if (!open) {
            VerificationException refusal = new VerificationException(Reason.CLOSED, "the queue is closed");
            lock.run(held::countRefusal);
            message.rejected(refusal);
        } else if (overfull) {
            makeRoom();
        }
    }

    /** From here on the message gets an answer, whatever is thrown. */
    private void hold(Unverified message, Runnable filing) {
        held.add(message);
        if (fault != null) {
            return;
        }
        try {
            filing.run();
            held.index(message);
        } catch (Throwable e) {
            fault = e;
        }
    }

    private void makeRoom() {
        if (manual || working.isHeldByCurrentThread()) {
            workIfManual();
            return;
        }
        lock.lock();
        try {
            while (agenda.isOverfull()) {
                lock.await(room);
            }
        } finally {
            lock.unlock();
        }
    }

    void force(Unverified message) {
        lock.run(() -> noteForced(message));
        workIfManual();
    }

    void force(IncomingMessage message) {
        lock.run(() -> held.forEachOf(message, this::noteForced));
        workIfManual();
    }

    private void noteForced(Unverified message) {
        if (agenda.force(message)) {
            workToDo.signal();
        }
    }

    /** Answers what is already decided and, if {@code all}, every other message submitted so far. */
    CompletableFuture<Void> sweep(boolean all) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        boolean finished = lock.get(() -> {
            if (agenda.isClosed() && held.size() == 0) {
                return true; // The queue's thread may be gone.
            }
            agenda.addSweep(all, done);
            workToDo.signal();
            return false;
        });
        if (finished) {
            done.complete(null);
        }
        workIfManual();
        return done;
    }

    void process() {
        await(sweep(!lazy));
    }

    void close() {
        lock.run(() -> {
            agenda.close();
            workToDo.signal();
        });
        await(sweep(true));
    }

    private void await(CompletableFuture<Void> sweep) {
        if (!working.isHeldByCurrentThread()) {
            sweep.join();
        }
    }

    private void workIfManual() {
        if (manual && !working.isHeldByCurrentThread()) {
            work();
        }
    }

    /** Works until there is nothing to do, if manual, and otherwise until the queue is closed and empty. */
    void work() {
        working.lock();
        try {
            while (true) {
                try {
                    recover(); // First, since it frees memory before it needs any.
                    if (!lock.get(this::awaitWork)) {
                        return;
                    }
                    int answers = answerDecided();
                    settleOne();
                    if (answers >= ANSWERS_BEFORE_PAUSE && !manual && lock.get(agenda::hasOnlyAnswers)) {
                        // They arrived during the last answers. Going on at once would take the lock from the
                        // submitters for every few messages, which adds a quarter to the time of each.
                        LockSupport.parkNanos(PAUSE_NANOS);
                    }
                } catch (Throwable e) {
                    Faults.relieve();
                    noteFault(e);
                }
            }
        } finally {
            working.unlock();
        }
    }

    private void noteFault(Throwable thrown) {
        lock.lock();
        try {
            if (fault == null) {
                fault = thrown;
            }
        } finally {
            lock.unlock();
        }
    }

    /** After a fault, fails all that is held. What a callback submits meanwhile goes into the cleared graph. */
    private void recover() {
        VerificationException failure;
        int count;
        lock.lock();
        try {
            if (fault == null) {
                return;
            }
            graph.clear();
            agenda.forgetAllForced();
            held.detachAll();
            count = held.size();
            failure = new VerificationException(
                    Reason.INTERNAL_ERROR, "the queue failed: " + Faults.describe(fault), fault);
            fault = null;
        } finally {
            lock.unlock();
        }
        for (; count > 0; count--) {
            // Others only add to the chain, so its first member stays.
            Unverified message = held.oldest();
            held.reject(message, failure);
            lock.lock();
            try {
                held.release(message);
                room.signalAll();
            } finally {
                lock.unlock();
            }
        }
        Faults.warn(Unverified.LOG, "a VerifyQueue's work failed, and the queue goes on", failure);
    }

    private boolean awaitWork() {
        while (fault == null && agenda.isEmpty()) {
            if (manual || agenda.isClosed()) {
                return false;
            }
            lock.await(workToDo);
        }
        return true;
    }

    /** Returns how many messages it answered. */
    private int answerDecided() {
        List<Unverified> messages;
        long settledSerial;
        int sweepsBefore;
        lock.lock();
        try {
            if (fault != null) {
                return 0;
            }
            settledSerial = agenda.settledSerial();
            sweepsBefore = agenda.sweeps();
            messages = graph.takeDecided();
        } finally {
            lock.unlock();
        }
        messages.forEach(this::answer);
        lock.run(() -> {
            messages.forEach(held::release);
            agenda.forgetSettledForced();
            room.signalAll();
        });
        for (; sweepsBefore > 0; sweepsBefore--) {
            CompletableFuture<Void> sweep = lock.get(() -> agenda.takeSweep(settledSerial));
            if (sweep == null) {
                break;
            }
            Faults.complete(sweep, null);
        }
        return messages.size();
    }

    private void answer(Unverified message) {
        Faults.keepReserve();
        VerifyingKey author;
        try {
            if (message.refusal != null) {
                throw message.refusal;
            }
            Seal seal = Objects.requireNonNull(message.seal);
            author = verifier.verdict(
                    verifier.trustedKey(seal.keyId), seal.state == Seal.State.AUTHENTIC, message.spliceHolds);
        } catch (VerificationException e) {
            held.reject(message, e);
            return;
        }
        held.accept(message, author);
    }

    private void settleOne() {
        Unverified message;
        Seal seal;
        lock.lock();
        try {
            if (fault != null) {
                return;
            }
            message = agenda.takeForced();
            seal = message != null ? message.awaited() : agenda.wantsOldest() ? graph.oldest() : null;
        } finally {
            lock.unlock();
        }
        if (seal == null) {
            return;
        }
        Faults.keepReserve();
        try {
            settle(seal, verifier.trustedKey(seal.keyId));
        } catch (VerificationException e) {
            lock.run(() -> refuse(seal, message, e));
        }
    }

    /** Every head that vouches for a seal has its key id, so one key serves the whole search. */
    private void settle(Seal target, VerifyingKey key) {
        SpliceGraph.Search search = lock.get(() -> graph.new Search(target));
        while (true) {
            Seal candidate = lock.get(() -> fault == null ? search.next() : null);
            if (candidate == null) {
                return;
            }
            operations.incrementAndGet();
            boolean good = candidate.check(key);
            lock.run(() -> graph.record(candidate, good));
        }
    }

    /** Without the key, only a forced message needs its answer now. Its neighbours may still get the key. */
    private void refuse(Seal seal, @Nullable Unverified only, VerificationException refusal) {
        if (only != null) {
            graph.refuse(only, refusal);
            return;
        }
        for (Unverified message = seal.firstWaiting(); message != null; message = seal.firstWaiting()) {
            graph.refuse(message, refusal);
        }
    }

    VerifyQueue.Stats stats() {
        return lock.get(() -> held.stats(graph.bytes(), operations.get()));
    }
}
