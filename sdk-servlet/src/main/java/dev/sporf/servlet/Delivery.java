package dev.sporf.servlet;

import dev.sporf.prover.Frames;
import dev.sporf.prover.PendingProof;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a response leaves, and with which proof: whole and signed, as frames, with the promise of a follow-up, or with
 * none. Its {@link HeldBody} and {@link BodyEnding} decide when, and hold the body's lock for every call that changes
 * the state.
 */
final class Delivery {
    private enum State {
        /** The container has seen no byte. */
        HELD,
        /** The headers promise a follow-up proof; bytes are hashed as they pass. */
        STREAMING,
        /** A {@link FramedBody} has taken over. */
        FRAMED,
        /** The proof is made. */
        FINISHED,
        /** There will be no proof; everything passes. */
        UNPROVED,
        /** The bytes are not those that the headers vouched for; nothing passes. */
        BROKEN
    }

    private final Services services;
    private final HttpServletResponse container;
    private final ContainerHead head;
    private final PendingProof proof;
    private final HeldBytes held;
    private final HoldTimer.Waiter waiter;

    private volatile State state = State.HELD;
    /** Whether the container would have committed the response by now. */
    private volatile boolean committed;

    private volatile @Nullable UnprovedCount unproved;
    private volatile @Nullable ServletOutputStream nonBlocking;
    private volatile @Nullable FramedBody framed;
    private @Nullable Outlet outlet;
    private boolean timed;
    private boolean owesFlush;

    /** {@code waiter} is called if a hold lasts too long. */
    Delivery(Services services, ContainerHead head, PendingProof proof, HeldBytes held, HoldTimer.Waiter waiter) {
        this.services = services;
        this.container = head.response;
        this.head = head;
        this.proof = proof;
        this.held = held;
        this.waiter = waiter;
    }

    boolean isCommitted() {
        return committed;
    }

    boolean isHeld() {
        return state == State.HELD;
    }

    boolean isStreaming() {
        return state == State.STREAMING;
    }

    boolean isProved() {
        return state == State.FINISHED;
    }

    boolean isBroken() {
        return state == State.BROKEN;
    }

    /** Whether the response has a proof, or may yet get one. */
    boolean isProvable() {
        FramedBody stream = framed;
        if (stream != null) {
            return !stream.isBroken();
        }
        State known = state;
        return known == State.HELD
                ? committed || !container.isCommitted()
                : known == State.STREAMING || known == State.FINISHED;
    }

    boolean isBlocking() {
        return nonBlocking == null;
    }

    void setNonBlocking(@Nullable ServletOutputStream stream) {
        nonBlocking = stream;
        FramedBody known = framed;
        if (known != null) {
            known.setNonBlocking(stream);
        }
    }

    @Nullable
    FramedBody framed() {
        return framed;
    }

    @Nullable
    Outlet outlet() {
        return outlet;
    }

    void use(Outlet to) {
        outlet = to;
    }

    /** The response counts as committed from here on, and is held for so long at most. */
    void commit(int holdMillis) {
        committed = true;
        timed = true;
        services.timer().start(waiter, holdMillis);
    }

    /** The application has flushed. The first time, that commits the response and starts the hold. */
    void deferFlush() {
        if (!owesFlush) {
            owesFlush = true;
            commit(services.holdMillis());
        }
    }

    /** For a thread that is about to end the response itself. It needs no lock. */
    void cancelTimer() {
        services.timer().cancel(waiter);
    }

    void sendWhole() throws IOException {
        boolean proved =
                canProve() && proof.whole(head, held.array(), held.size()).join();
        sendHeld(proved ? State.FINISHED : State.UNPROVED, owesFlush);
    }

    /** Sends the headers and what is held before the end is known. */
    void release() throws IOException {
        committed = true;
        boolean provable = canProve();
        Optional<Frames> frames =
                provable && Outlet.carriesFrames(outlet, container) ? proof.frames(head) : Optional.empty();
        if (frames.isPresent()) {
            sendFramed(new FramedBody(
                    frames.get(), container, nonBlocking, services.memory().small()));
            return;
        }
        boolean promised = provable && proof.stream(head).join();
        proof.write(held.array(), 0, held.size());
        sendHeld(promised ? State.STREAMING : State.UNPROVED, isBlocking());
    }

    void sendUnproved() throws IOException {
        if (!container.isCommitted()) {
            proof.extendCors(head);
        }
        UnprovedCount count = new UnprovedCount(proof);
        unproved = count;
        count.start(services.timer());
        sendHeld(State.UNPROVED, committed);
    }

    void endStream() {
        state = proof.end() ? State.FINISHED : State.BROKEN;
    }

    /** Gives up the proof and what is held, and does not touch the container. */
    void abandon() {
        if (isStreaming()) {
            proof.abandon();
        }
        if (isHeld() || isStreaming()) {
            leave(State.UNPROVED);
            held.clear();
        }
    }

    /** An error page takes this response's place, and is counted instead. */
    void uncount() {
        UnprovedCount count = unproved;
        if (count != null) {
            count.cancel(services.timer());
        }
    }

    void checkIntact() throws IOException {
        if (isBroken()) {
            throw new IOException("a static file changed while it was being sent");
        }
    }

    private void sendFramed(FramedBody stream) throws IOException {
        framed = stream;
        leave(State.FRAMED);
        try {
            if (outlet != null) {
                stream.write(outlet, held.array(), 0, held.size());
            }
            // A head that waited in the container would grow stale, or end up on an error page.
            stream.flush(container::flushBuffer);
        } finally {
            held.clear();
        }
    }

    /** Code that unwraps the response can send its head early. Then the proof is given up. */
    private boolean canProve() {
        if (container.isCommitted()) {
            proof.abandon();
            return false;
        }
        return true;
    }

    private void sendHeld(State next, boolean flush) throws IOException {
        committed |= next == State.FINISHED;
        leave(next);
        try {
            if (outlet != null) {
                held.writeTo(outlet);
            }
            if (flush) {
                container.flushBuffer();
            }
        } catch (IOException | RuntimeException e) {
            abandon();
            throw e;
        } finally {
            held.clear();
        }
    }

    private void leave(State next) {
        state = next;
        if (timed) {
            timed = false;
            cancelTimer();
        }
    }
}
