package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.CUT_OFF;
import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.StreamSteps.State;
import dev.sporf.attest.internal.live.HttpCall.Limits;
import dev.sporf.attest.internal.live.Piece.Place;
import dev.sporf.attest.internal.stream.Frame;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a stream is read, when it asks for a proof, and when a chunk or a failure reaches the caller.
 *
 * <p>It has no thread. A caller who waits does the work, under the lock, and sleeps outside it until bytes or an answer
 * come. Those only signal, since their threads serve other streams too. They also leave a visit with the shared
 * {@link Workers#TIMERS}, so that a proof is fetched before it expires even if the caller is busy elsewhere. Thread-safe.
 */
public final class OpenStream {
    private static final long ASK_PAUSE = MILLISECONDS.toNanos(500);
    /** For a later position's proof after one was unavailable, and for the body's end after the last frame. */
    private static final long PATIENCE = SECONDS.toNanos(5);

    @FunctionalInterface
    private interface Goal {
        boolean isReached(Wait wait) throws Rejection;
    }

    private final FrameInput input;
    private final @Nullable StreamVerifier verifier;
    private final boolean wantsAttested;
    private final boolean reportOnly;
    private final Limits limits;

    private final AtomicReference<CompletableFuture<Boolean>> signal = new AtomicReference<>(new CompletableFuture<>());
    private final AtomicBoolean hasVisit = new AtomicBoolean();
    /** From here on nothing more is verified. */
    private final AtomicReference<@Nullable Rejection> failure = new AtomicReference<>();

    private volatile boolean isClosed;
    /** Why no more frames will be read. Those before it may still be delivered and attested. */
    private volatile @Nullable Rejection broken;

    private final ReentrantLock lock = new ReentrantLock();
    private final PieceQueue queue;
    private long frames;
    private long lastAsked = System.nanoTime() - ASK_PAUSE;

    /** With no verifier, nothing is checked: a report-only client's response has failed already. */
    public OpenStream(
            FrameInput input,
            @Nullable StreamVerifier verifier,
            boolean wantsAttested,
            boolean reportOnly,
            Limits limits) {
        this.input = input;
        this.verifier = verifier;
        this.wantsAttested = wantsAttested;
        this.reportOnly = reportOnly;
        this.limits = limits;
        this.queue = new PieceQueue(limits.maxBytes());
        input.onArrival(this::wakeAndVisit);
        wakeAndVisit();
    }

    /** The next chunk, once it has reached the level; null after the last. For one caller at a time. */
    public @Nullable Piece next() throws Rejection, IOException {
        AtomicReference<@Nullable Piece> taken = new AtomicReference<>();
        await(wait -> {
            if (isClosed) {
                return true;
            }
            if (queue.isEmpty() || !isDeliverable(queue.first())) {
                advance();
            }
            if (!queue.isEmpty() && isDeliverable(queue.first())) {
                taken.set(take());
                return true;
            }
            return isAtEnd(wait);
        });
        if (isClosed) {
            throw new IOException("the stream is closed");
        }
        return taken.get();
    }

    /** Waits until the chunk is attested, reading ahead if its proof needs that. */
    public void awaitAttested(Place place) throws Rejection, IOException {
        lock.lock();
        try {
            Objects.requireNonNull(verifier).forgetUnavailable();
        } finally {
            lock.unlock();
        }
        await(wait -> {
            if (!isAttested(place)) {
                advance();
            }
            if (isAttested(place)) {
                return true;
            }
            throwIfSet(failure.get());
            pursueProof(wait);
            return false;
        });
    }

    public boolean isAttested(Place place) {
        return place.before().size() < attested().tree().size();
    }

    public State attested() {
        return verifier == null ? State.EMPTY : verifier.attested();
    }

    /** The first failure that is known, even if the caller has yet to come to it. */
    public @Nullable Rejection failure() {
        return failure.get() == null ? broken : failure.get();
    }

    /** Fails the stream at once, from any thread. */
    public void fail(Rejection rejection) {
        failure.compareAndSet(null, rejection);
        if (!reportOnly) {
            input.close();
        }
        wake();
    }

    /** What has been read may still become attested. */
    public void close() {
        isClosed = true;
        queue.releaseMemory();
        input.close();
        wake();
    }

    private void await(Goal goal) throws Rejection, IOException {
        Wait wait = new Wait();
        while (true) {
            CompletableFuture<Boolean> change = Objects.requireNonNull(signal.get());
            lock.lock();
            try {
                if (goal.isReached(wait)) {
                    return;
                }
            } finally {
                lock.unlock();
            }
            Workers.sleep(change, wait.nanosLeft());
        }
    }

    private boolean isDeliverable(Piece piece) {
        Place place = piece.place();
        if (place == null || isAttested(place)) {
            return true;
        }
        return failure.get() != null
                ? reportOnly
                : !wantsAttested && place.signed().isPresent();
    }

    private Piece take() {
        if (queue.isFarAhead()) {
            visitLater();
        }
        return queue.remove();
    }

    /** With nothing to deliver: ends the stream, fails it, or sees to it that a signal or a deadline will come. */
    private boolean isAtEnd(Wait wait) throws Rejection {
        if (!reportOnly) {
            throwIfSet(failure.get());
        }
        try {
            if (!queue.isEmpty()) {
                pursueProof(wait);
                return false;
            }
            if (broken == null && !input.hasLastFrame() && awaitsMissingFrames(wait)) {
                return false;
            }
        } catch (Rejection e) {
            fail(e);
            return false;
        }
        throwIfSet(broken);
        if (input.isOver() || (input.hasLastFrame() && wait.hasRunOut("end", PATIENCE))) {
            input.close();
            return true;
        }
        if (!input.hasLastFrame()) {
            wait.reset();
        }
        return false;
    }

    /** For a caller who needs a proof. */
    private void pursueProof(Wait wait) throws Rejection {
        StreamVerifier proofs = Objects.requireNonNull(verifier);
        if (proofs.mayAsk()) {
            ask(proofs);
        }
        if (awaitsMissingFrames(wait)) {
            return;
        }
        Rejection unavailable = proofs.unavailable();
        if (unavailable == null) {
            wait.reset();
        } else if ((!proofs.isAsking() && !mayGrow()) || wait.hasRunOut("proof", PATIENCE)) {
            throw Objects.requireNonNullElse(broken, unavailable);
        }
    }

    /** Whether a quote may cover frames that have not come. Throws if they will not. */
    private boolean awaitsMissingFrames(Wait wait) throws Rejection {
        if (verifier == null || failure.get() != null || !verifier.lacksFrames()) {
            return false;
        }
        throwIfSet(broken);
        Rejection.require(
                !isClosed, PROOF_UNAVAILABLE, "the stream was closed before all that its quote covers had come");
        queue.requireRoom();
        Rejection.require(
                !wait.hasRunOut(frames, limits.timeout().toNanos()),
                CUT_OFF,
                "the quote does not cover the chunks so far, and no more have come");
        return true;
    }

    private boolean mayGrow() {
        return broken == null && !isClosed && !input.hasLastFrame();
    }

    /** Does all that can be done with what has come. An answer may call for more frames, and they may make it fit. */
    private void advance() {
        settle();
        read();
        settle();
    }

    private void settle() {
        try {
            if (verifier != null && failure.get() == null) {
                verifier.settle(!input.hasLastFrame() || broken != null);
            }
        } catch (Rejection e) {
            fail(e);
        }
    }

    private void read() {
        long before = frames;
        try {
            while (broken == null && !isClosed && (reportOnly || failure.get() == null) && hasRoom()) {
                Frame frame = input.next();
                if (frame == null) {
                    break;
                }
                queue.add(verified(frame));
                frames++;
            }
        } catch (Rejection e) {
            broken = e;
            input.close();
        }
        if (verifier != null && frames != before) {
            verifier.endBatch();
            visitLater();
        }
    }

    /** The frames that would get the queue a proof may be behind the usual limit, in buffers on the way. */
    private boolean hasRoom() {
        return (queue.wantsMore() || needsFrames()) && queue.reserveMemory();
    }

    private boolean needsFrames() {
        return !queue.isFull()
                && verifier != null
                && (verifier.lacksFrames() || (verifier.unavailable() != null && !isDeliverable(queue.first())));
    }

    private Piece verified(Frame frame) throws Rejection {
        if (verifier == null || (reportOnly && failure.get() != null)) {
            return new Piece(frame.chunk(), null);
        }
        try {
            return verifier.take(frame, input::excuse);
        } catch (Rejection e) {
            if (!reportOnly) {
                throw e;
            }
            fail(e);
            return new Piece(frame.chunk(), null);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The answer is judged under the lock.
    private void ask(StreamVerifier proofs) {
        lastAsked = System.nanoTime();
        proofs.ask().whenComplete((answer, error) -> {
            wake();
            Workers.TIMERS.execute(this::visit);
        });
    }

    private void visit() {
        lock.lock();
        try {
            advance();
            boolean isFarAhead = queue.isFarAhead() && mayGrow();
            if (verifier != null && failure.get() == null && verifier.mayAsk() && !isFarAhead) {
                if (System.nanoTime() - lastAsked >= ASK_PAUSE) {
                    ask(verifier);
                } else {
                    visitLater();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A visit reports through the stream.
    private void visitLater() {
        if (hasVisit.compareAndSet(false, true)) {
            Runnable visit = () -> {
                hasVisit.set(false);
                visit();
            };
            Workers.TIMERS.schedule(visit, ASK_PAUSE, NANOSECONDS);
        }
    }

    private void wakeAndVisit() {
        wake();
        visitLater();
    }

    private void wake() {
        Objects.requireNonNull(signal.getAndSet(new CompletableFuture<>())).complete(true);
    }

    private static void throwIfSet(@Nullable Rejection rejection) throws Rejection {
        if (rejection != null) {
            throw rejection;
        }
    }
}
