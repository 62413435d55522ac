package dev.sporf.servlet;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which a {@link HeldBody} ends: with its proof, without one, or not yet.
 *
 * <p>An application may end its response and then read the request. While the {@link Upload} is open, such a response
 * is held as if it had only been flushed, so that it can still be signed when the dispatch returns.
 *
 * <p>The lock is the body's, and so are the rules for it. Each method takes it where it must.
 */
final class BodyEnding {
    private final Services services;
    private final HttpServletResponse container;
    private final Delivery delivery;
    private final Upload upload;
    private final boolean expectsUpload;
    private final ReentrantLock lock;

    /** Set while the application has ended the body, and it is held for the upload's sake. */
    private volatile @Nullable Step postponed;

    BodyEnding(
            Services services,
            HttpServletResponse container,
            Delivery delivery,
            Upload upload,
            String method,
            ReentrantLock lock) {
        this.services = services;
        this.container = container;
        this.delivery = delivery;
        this.upload = upload;
        this.expectsUpload = upload.isTapped() || !(method.equals("GET") || method.equals("HEAD"));
        this.lock = lock;
    }

    boolean isPostponed() {
        return postponed != null;
    }

    boolean isFinished() {
        FramedBody stream = delivery.framed();
        return stream != null ? !stream.isOpen() && !stream.isBroken() : delivery.isProved() || postponed != null;
    }

    /** The application is done with the request and the response. The container is left to complete them. */
    void finish() throws IOException {
        try {
            finishUpload();
            prove();
        } catch (RuntimeException | Error e) {
            // No later call would give its memory back.
            abandon();
            throw e;
        }
    }

    /** Without a proof, the rest of the upload is left for an error page. */
    private void finishUpload() {
        if (upload.isOpen() && isProvable()) {
            delivery.cancelTimer();
            upload.finish(delivery.isBlocking());
        }
    }

    private boolean isProvable() {
        lock.lock();
        try {
            return delivery.isProvable();
        } finally {
            lock.unlock();
        }
    }

    /** Makes the proof of the bytes so far, and carries out an end that was postponed. */
    void prove() throws IOException {
        if (delivery.isProved()) {
            return;
        }
        lock.lock();
        try {
            if (delivery.isHeld()) {
                delivery.sendWhole();
                Step ending = postponed;
                postponed = null;
                if (ending != null) {
                    ending.run();
                }
            } else if (delivery.isStreaming()) {
                delivery.endStream();
            }
            delivery.checkIntact();
        } finally {
            lock.unlock();
        }
        FramedBody stream = delivery.framed();
        if (stream != null) {
            stream.end();
        }
    }

    /** Ends the body and sends it. */
    void close() throws IOException {
        close(delivery.outlet());
    }

    void close(@Nullable Outlet closed) throws IOException {
        if (services.dialect().closesRequestWithResponse()) {
            finishUpload();
        }
        end(() -> Outlet.close(closed, container));
    }

    /** The application has written as many bytes as it declared. */
    void lengthReached() throws IOException {
        if (expectsUpload && services.dialect().closesRequestWithResponse()) {
            end(container::flushBuffer);
        } else {
            close();
        }
    }

    private void end(Step ending) throws IOException {
        lock.lock();
        try {
            if (delivery.isHeld() && upload.isOpen() && delivery.isBlocking() && services.holdMillis() > 0) {
                postponed = ending;
                delivery.commit(services.holdMillis());
                return;
            }
        } finally {
            lock.unlock();
        }
        prove();
        FramedBody stream = delivery.framed();
        if (stream == null) {
            ending.run();
        } else {
            stream.close(ending);
        }
    }

    /** Leaves the response, without a proof, as the container would have it if there were no filter. */
    void giveUp() {
        if (isFinished()) {
            finishUpload();
        }
        lock.lock();
        try {
            if (postponed != null) {
                prove();
            } else if (delivery.isHeld()) {
                delivery.sendUnproved();
            }
        } catch (IOException e) {
            Services.clientLeft(e);
        } finally {
            lock.unlock();
            abandon();
        }
    }

    /** Gives up the proof and what is held, and does not touch the container. */
    void abandon() {
        FramedBody stream = delivery.framed();
        if (stream != null) {
            stream.breakOff();
        }
        if (!delivery.isHeld() && !delivery.isStreaming()) {
            return;
        }
        lock.lock();
        try {
            postponed = null;
            delivery.abandon();
        } finally {
            lock.unlock();
        }
    }

    /** An error page takes this response's place, and is counted instead. */
    void replace() {
        abandon();
        delivery.uncount();
    }
}
