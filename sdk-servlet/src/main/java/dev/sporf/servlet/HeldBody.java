package dev.sporf.servlet;

import dev.sporf.prover.PendingProof;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A response's body on its way to the container. It is held back so that its proof can go into the headers, while the
 * application sees the response commit when it would have without the filter. This class decides when it leaves
 * before its end, its {@link BodyEnding} when it leaves at its end, and its {@link Delivery} how.
 *
 * <h2>Threads</h2>
 *
 * Three kinds of thread call in: the application's, one at a time; the container's, with async events; and one of the
 * {@link HoldTimer}'s, which sends a flushed response while the application is busy elsewhere. A container's response
 * is not thread-safe, so:
 *
 * <ul>
 *   <li>The timer acts only on a body that is held and committed. By then {@link ProvingResponse}
 *       ignores every change to the headers, and reads them under the lock.
 *   <li>Every change of state, and the writing of what was held, happens under the lock. Whoever ends the response
 *       takes the lock first, so the timer never touches a response that the container has recycled.
 *   <li>Past the hold, only the application writes, and outside the lock, so that a stalled client cannot block a
 *       timeout.
 * </ul>
 */
final class HeldBody implements HoldTimer.Waiter {
    /** A container sends a full buffer at no promised time, so this hold is longer than the one after a flush. */
    private static final int OVERFLOW_HOLD_FACTOR = 10;

    private final Services services;
    private final HttpServletResponse container;
    private final ContainerHead head;
    private final PendingProof proof;
    private final Upload upload;
    private final ReentrantLock lock = new ReentrantLock();
    private final HeldBytes held;
    private final Delivery delivery;
    private final BodyEnding ending;

    private long written;
    private volatile boolean lingers;

    HeldBody(Services services, ContainerHead head, PendingProof proof, Upload upload, String method) {
        this.services = services;
        this.container = head.response;
        this.head = head;
        this.proof = proof;
        this.upload = upload;
        this.held = new HeldBytes(services.memory());
        this.delivery = new Delivery(services, head, proof, held, this);
        this.ending = new BodyEnding(services, container, delivery, upload, method, lock);
    }

    boolean isCommitted() {
        return delivery.isCommitted();
    }

    boolean isHeld() {
        return delivery.isHeld();
    }

    BodyEnding ending() {
        return ending;
    }

    @Nullable
    FramedBody framed() {
        return delivery.framed();
    }

    boolean isProvable() {
        return delivery.isProvable();
    }

    boolean isBroken() {
        return delivery.isBroken();
    }

    boolean isEmpty() {
        return written == 0;
    }

    void write(Outlet to, byte[] bytes, int offset, int length) throws IOException {
        lock.lock();
        try {
            if (ending.isPostponed()) {
                ending.prove();
            }
            delivery.use(to);
            if (isHeld() && hold(to, bytes, offset, length)) {
                return;
            }
            if (delivery.isStreaming()) {
                proof.write(bytes, offset, length);
                written += length;
                if (hasDeclaredLength()) {
                    // Before the last bytes leave, so that a wrong body can still be cut short.
                    delivery.endStream();
                }
            }
            delivery.checkIntact();
        } finally {
            lock.unlock();
        }
        FramedBody stream = framed();
        if (stream != null) {
            stream.write(to, bytes, offset, length);
            return;
        }
        try {
            to.write(bytes, offset, length, length);
        } catch (IOException | RuntimeException e) {
            ending.abandon();
            throw e;
        }
    }

    /** Keeps the bytes, or else sends what is held so far and returns false. */
    private boolean hold(Outlet to, byte[] bytes, int offset, int length) throws IOException {
        boolean overflows = written + length > (long) container.getBufferSize() + to.extraBuffer();
        boolean isWhole = written == 0 && length == bytes.length && length == head.contentLength() && !upload.isOpen();
        if (!delivery.isBlocking() || !hasRoom(written + length, overflows, isWhole)) {
            delivery.release();
            return false;
        }
        written += length;
        if (isWhole) {
            held.borrow(bytes);
        } else {
            held.add(bytes, offset, length);
        }
        if (hasDeclaredLength()) {
            ending.lengthReached();
        } else if (overflows && !isCommitted()) {
            delivery.commit(OVERFLOW_HOLD_FACTOR * services.holdMillis());
        }
        return true;
    }

    private boolean hasRoom(long total, boolean overflows, boolean isWhole) {
        if (isWhole) {
            return !overflows || total <= services.memory().largest();
        }
        if (overflows) {
            return held.reserveLarge(Math.max(total, head.contentLength()));
        }
        return (!lingers || held.mayLinger()) && held.reserveSmall((int) total);
    }

    /** An async cycle has begun, so any number of such bodies may wait. One that finds no room leaves. */
    void linger() {
        lock.lock();
        try {
            lingers = true;
            if (isHeld() && !isCommitted() && written > 0 && !held.mayLinger()) {
                delivery.release();
            }
        } catch (IOException e) {
            Services.clientLeft(e);
        } finally {
            lock.unlock();
        }
    }

    /** A dispatch has begun. */
    void resume() {
        lingers = false;
    }

    void flush(Step flushing) throws IOException {
        if (flushHeld()) {
            FramedBody stream = framed();
            if (stream == null) {
                flushing.run();
            } else {
                stream.flush(flushing);
            }
        }
    }

    /** Returns whether the container is to be flushed too. */
    private boolean flushHeld() throws IOException {
        lock.lock();
        try {
            delivery.checkIntact();
            if (!isHeld()) {
                return true;
            }
            if (ending.isPostponed()) {
                return false;
            }
            if (!delivery.isBlocking()
                    || services.holdMillis() == 0
                    || head.isEventStream()
                    || proof.expectsFrames(head)) {
                delivery.release();
                return !delivery.isBlocking();
            }
            delivery.deferFlush();
            return false;
        } finally {
            lock.unlock();
        }
    }

    void declareLength(long length) throws IOException {
        head.declareLength(length);
        if (isHeld() && hasDeclaredLength() && services.dialect().endsOnLateLength()) {
            ending.lengthReached();
        }
    }

    /** Drops what is held. The response must not be committed. */
    void discard() {
        lock.lock();
        try {
            held.clear();
            written = 0;
        } finally {
            lock.unlock();
        }
    }

    /** From now on a write may not block, so none can be held: a later one would have to carry it. */
    void goNonBlocking(ServletOutputStream stream) throws IOException {
        lock.lock();
        try {
            if (isHeld() && (isCommitted() || written > 0)) {
                sendEarly();
            }
        } finally {
            setNonBlocking(stream);
            lock.unlock();
        }
    }

    /** The container's stream if it has a listener, and null if it has dropped that. */
    void setNonBlocking(@Nullable ServletOutputStream stream) {
        delivery.setNonBlocking(stream);
    }

    @Override
    public void timeUp() {
        settle();
    }

    /** Sends a response that counts as committed, so that the container comes to the same view. */
    void settle() {
        lock.lock();
        try {
            if (isHeld() && isCommitted()) {
                sendEarly();
            }
        } catch (IOException | RuntimeException e) {
            // The application's next write meets the same fault.
            Services.clientLeft(e);
        } finally {
            lock.unlock();
        }
    }

    /** Reads the container's headers, which the timer might otherwise be adding to. */
    <T extends @Nullable Object> T read(Supplier<T> getter) {
        lock.lock();
        try {
            return getter.get();
        } finally {
            lock.unlock();
        }
    }

    private boolean hasDeclaredLength() {
        return head.contentLength() > 0 && written >= head.contentLength();
    }

    private void sendEarly() throws IOException {
        if (ending.isPostponed()) {
            ending.prove();
        } else {
            delivery.release();
        }
    }
}
