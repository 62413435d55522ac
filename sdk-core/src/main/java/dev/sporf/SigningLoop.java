package dev.sporf;

import dev.sporf.SigningException.Reason;
import dev.sporf.internal.threads.StateLock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threading of a {@link SignQueue}.
 *
 * <p>Submitters hash their own messages and add them to {@code waiting}. One thread at a time, the
 * holder of {@code working}, turns whatever is waiting into a batch, asks the key, and answers
 * finished batches in order. That is the queue's own thread or, in manual mode, a caller of {@link
 * #process}. A batch is large because the signer was busy, or because the one before began less than
 * a linger ago.
 *
 * <p>{@code lock} guards the mutable fields. It is never held while the key or a callback runs.
 */
final class SigningLoop {
    private final BatchSigner signer;
    private final boolean manual;
    private final int capacity;
    private final long submitTimeoutNanos;
    private final long lingerNanos;

    private final ReentrantLock working = new ReentrantLock();
    private final StateLock lock = new StateLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Deque<Unsigned> waiting = new ArrayDeque<>();
    private final Deque<Batch> inFlight = new ArrayDeque<>();
    private SigningKey key;
    private int concurrency;
    private boolean closed;

    /** The worker is woken when this many messages wait: one or, while it lingers, a full batch. */
    private int wakeAt = 1;

    private long lastStart;

    /** Somebody waits for the messages up to this total, so they do not linger. */
    private long hurried;

    // Running totals of messages, each no greater than the one before.
    private long accepted;
    private long started;
    private long released;
    private long answered;

    private long signed;
    private long failed;
    private long batches;

    SigningLoop(
            BatchSigner signer, SigningKey key, boolean manual, int capacity, Duration submitTimeout, Duration linger) {
        this.signer = signer;
        this.key = key;
        this.concurrency = Settings.positive("a key's concurrency", key.concurrency());
        this.manual = manual;
        this.capacity = capacity;
        this.submitTimeoutNanos = TimeUnit.NANOSECONDS.convert(submitTimeout);
        this.lingerNanos = TimeUnit.NANOSECONDS.convert(linger);
    }

    void submit(Unsigned message) {
        SigningException refusal;
        lock.lock();
        try {
            refusal = awaitRoom();
            if (refusal == null) {
                accepted++;
                waiting.add(message);
                if (waiting.size() == wakeAt) {
                    workToDo.signal();
                }
                return;
            }
            failed++;
        } finally {
            lock.unlock();
        }
        message.failed(refusal);
    }

    private @Nullable SigningException awaitRoom() {
        long nanos = submitTimeoutNanos;
        while (!closed && accepted - released >= capacity) {
            // A callback that waited here would be waiting for its own thread.
            if (nanos <= 0 || working.isHeldByCurrentThread()) {
                return new SigningException(Reason.QUEUE_FULL, "the queue is full: " + capacity + " messages", null);
            }
            try {
                nanos = progress.awaitNanos(nanos);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return new SigningException(Reason.QUEUE_FULL, "interrupted while the queue was full", e);
            }
        }
        return closed ? new SigningException(Reason.CLOSED, "the queue is closed", null) : null;
    }

    /** Returns once every message accepted so far has its answer, or at once inside a callback. */
    void process() {
        if (working.isHeldByCurrentThread()) {
            return;
        }
        long goal;
        lock.lock();
        try {
            goal = accepted;
            hurry();
            while (!manual && answered < goal) {
                progress.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
        if (manual) {
            work(goal);
        }
    }

    void hurry() {
        lock.run(() -> {
            hurried = accepted;
            workToDo.signal();
        });
    }

    /** Works until {@code goal} messages are answered or, once the queue is closed, all of them. */
    void work(long goal) {
        working.lock();
        try {
            for (Runnable step = nextStep(goal); step != null; step = nextStep(goal)) {
                step.run();
            }
        } finally {
            working.unlock();
        }
    }

    private @Nullable Runnable nextStep(long goal) {
        lock.lock();
        try {
            while (true) {
                // A batch may run past the goal, and is then answered too.
                long end = closed ? accepted : Math.max(goal, started);
                if (answered >= end) {
                    return null;
                }
                Batch oldest = inFlight.peek();
                if (oldest != null && oldest.writer().isDone()) {
                    release(inFlight.remove());
                    return () -> answer(oldest);
                }
                if (started < end && !waiting.isEmpty() && inFlight.size() < concurrency) {
                    if (lingered()) {
                        continue;
                    }
                    List<Unsigned> messages = take(Math.min(waiting.size(), signer.room()));
                    SigningKey current = key;
                    return () -> start(current, messages);
                }
                workToDo.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the next batch to grow and returns true, unless that batch is due or cannot grow. */
    private boolean lingered() {
        if (lingerNanos == 0) {
            return false;
        }
        long now = System.nanoTime();
        long nanos = lingerNanos - (now - lastStart);
        int full = (int) Math.min(signer.room(), capacity - (started - released));
        if (batches == 0 || nanos <= 0 || closed || started < hurried || waiting.size() >= full) {
            lastStart = now;
            return false;
        }
        wakeAt = full;
        try {
            workToDo.awaitNanos(nanos);
        } catch (InterruptedException e) {
            // Only the queue's own thread lingers, and only close ends that.
        } finally {
            wakeAt = 1;
        }
        return true;
    }

    private List<Unsigned> take(int count) {
        List<Unsigned> messages;
        if (count == waiting.size()) {
            messages = new ArrayList<>(waiting);
            waiting.clear();
        } else {
            messages = Stream.generate(waiting::remove).limit(count).toList();
        }
        started += count;
        batches++;
        return messages;
    }

    /** Counts a batch before its callbacks run, so that they find room and up-to-date statistics. */
    private void release(Batch batch) {
        int count = batch.messages().size();
        released += count;
        if (batch.writer().isCompletedExceptionally()) {
            failed += count;
        } else {
            signed += count;
        }
        progress.signalAll();
    }

    private void start(SigningKey current, List<Unsigned> messages) {
        Batch batch = signer.start(current, messages);
        lock.run(() -> inFlight.add(batch));
        var unused = batch.writer().whenComplete((writer, failure) -> lock.run(workToDo::signal));
    }

    private void answer(Batch batch) {
        batch.answer();
        lock.run(() -> {
            answered += batch.messages().size();
            progress.signalAll();
        });
    }

    void rotate(SigningKey next) {
        int calls = Settings.positive("a key's concurrency", next.concurrency());
        lock.run(() -> {
            key = next;
            concurrency = calls;
            workToDo.signal();
        });
    }

    void close() {
        lock.run(() -> {
            closed = true;
            workToDo.signal();
            progress.signalAll();
        });
        process();
    }

    SignQueue.Stats stats() {
        return lock.get(() -> new SignQueue.Stats(signed, failed, accepted - released, batches));
    }
}
