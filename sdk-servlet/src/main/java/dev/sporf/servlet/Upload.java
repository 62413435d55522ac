package dev.sporf.servlet;

import dev.sporf.prover.RequestBody;
import dev.sporf.servlet.internal.upload.Tap;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** A request's body on its way to the application. An error page shares that of the response it replaces. Thread-safe. */
final class Upload {
    private static final Upload NONE = new Upload(null, Tap.NONE);
    private static final String READ_AHEAD =
            "something ahead of the filter has read a request's body, so verifiers reject the response";

    private final @Nullable RequestBody body;
    private final Tap tap;
    private volatile @Nullable Thread dispatcher;

    private Upload(@Nullable RequestBody body, Tap tap) {
        this.body = body;
        this.tap = tap;
    }

    /** The request is the container's own. With no body to cover, it is not touched. */
    static Upload open(Services services, HttpServletRequest request, @Nullable RequestBody body) {
        if (body == null) {
            return NONE;
        }
        Runnable readAhead = () -> services.warnOnce(READ_AHEAD, request.getRequestURI());
        Tap tap = services.taps().of(request).open(request, body, readAhead);
        return tap == Tap.NONE ? NONE : new Upload(body, tap);
    }

    boolean isTapped() {
        return body != null;
    }

    /** Whether the proof still waits for bytes of the body. */
    boolean isOpen() {
        return body != null && body.isOpen();
    }

    /** Begins a dispatch by the container, and returns the request to pass on. */
    HttpServletRequest enter(HttpServletRequest request) {
        if (body != null) {
            dispatcher = Thread.currentThread();
        }
        return tap.enter(request);
    }

    void leave() {
        if (body != null) {
            dispatcher = null;
            tap.leave();
        }
    }

    /** The application will read no more. Only a dispatch's thread waits for the rest: another may be an event loop's. */
    void finish(boolean mayWait) {
        if (isOpen()) {
            tap.finish(mayWait && Thread.currentThread().equals(dispatcher));
        }
    }

    /** The container is done with the request, and a proof that still waits for the body will not get it. */
    void abandon() {
        if (body != null) {
            body.fail();
        }
    }
}
