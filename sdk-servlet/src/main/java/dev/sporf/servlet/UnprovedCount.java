package dev.sporf.servlet;

import dev.sporf.prover.PendingProof;
import java.util.concurrent.atomic.AtomicBoolean;

/** Counts a response that the container has taken over, unless an error page soon takes its place. Thread-safe. */
final class UnprovedCount implements HoldTimer.Waiter {
    private static final int ERROR_PAGE_MILLIS = 1000;

    private final PendingProof proof;
    private final AtomicBoolean decided = new AtomicBoolean();

    /** No other thread may use the proof from now on. */
    UnprovedCount(PendingProof proof) {
        this.proof = proof;
    }

    void start(HoldTimer timer) {
        timer.start(this, ERROR_PAGE_MILLIS);
    }

    void cancel(HoldTimer timer) {
        decided.set(true);
        timer.cancel(this);
    }

    @Override
    public void timeUp() {
        if (!decided.getAndSet(true)) {
            proof.abandon();
        }
    }

    @Override
    public boolean mayBlock() {
        return false;
    }
}
