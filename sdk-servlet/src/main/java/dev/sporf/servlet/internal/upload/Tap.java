package dev.sporf.servlet.internal.upload;

import jakarta.servlet.http.HttpServletRequest;

/** Feeds one request's body to the prover, over all its dispatches and async cycles. Thread-safe. */
public interface Tap {
    /** For a request whose body is absent, is not to be covered, or cannot be. */
    Tap NONE = mayWait -> {};

    /** Begins a dispatch by the container, and returns the request to pass on. */
    default HttpServletRequest enter(HttpServletRequest request) {
        return request;
    }

    /** Ends that dispatch. */
    default void leave() {}

    /**
     * The application will read no more. Reads on as far as is safe, and leaves the body closed.
     *
     * @param mayWait whether this thread may wait for the client
     */
    void finish(boolean mayWait);
}
