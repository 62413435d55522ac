package dev.sporf.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The context of all of a request's async cycles. A container tells its listeners of the end only when it is too
 * late for headers, so the application's {@code complete()} must come through here, from wherever it got the context.
 */
final class ProvingAsyncContext implements AsyncContext {
    private final ResponseLifecycle lifecycle;
    private volatile AsyncContext container;
    private volatile boolean original;
    private volatile boolean ended;
    private volatile @Nullable Relay lastListener;

    private ProvingAsyncContext(ResponseLifecycle lifecycle, AsyncContext container) {
        this.lifecycle = lifecycle;
        this.container = container;
    }

    static ProvingAsyncContext start(ResponseLifecycle lifecycle, AsyncContext container, boolean original) {
        ProvingAsyncContext earlier = lifecycle.async();
        ProvingAsyncContext context = earlier != null ? earlier : new ProvingAsyncContext(lifecycle, container);
        context.container = container;
        context.original = original;
        context.ended = false;
        lifecycle.cycleStarted(context);
        container.addListener(context.relay(null));
        return context;
    }

    private Relay relay(@Nullable AsyncListener listener) {
        Relay relay = new Relay(listener);
        lastListener = relay;
        return relay;
    }

    @Override
    public ServletRequest getRequest() {
        return wrap(container.getRequest());
    }

    private ServletRequest wrap(ServletRequest request) {
        return request instanceof HttpServletRequest http ? ProvingRequest.wrap(lifecycle, http) : request;
    }

    @Override
    public ServletResponse getResponse() {
        return lifecycle.wrap(container.getResponse());
    }

    @Override
    public boolean hasOriginalRequestAndResponse() {
        return container.hasOriginalRequestAndResponse() || original;
    }

    @Override
    public void complete() {
        ended = true;
        if (lifecycle.complete()) {
            lifecycle.afterLastFrame(container::complete);
        } else {
            // The one portable way to drop a connection is to throw from a dispatch, and the filter will.
            container.dispatch();
        }
    }

    @Override
    public void dispatch() {
        beforeDispatch();
        container.dispatch();
    }

    @Override
    public void dispatch(String path) {
        beforeDispatch();
        container.dispatch(path);
    }

    @Override
    public void dispatch(ServletContext context, String path) {
        beforeDispatch();
        container.dispatch(context, path);
    }

    private void beforeDispatch() {
        ended = true;
        lifecycle.awaitDispatch();
    }

    @Override
    public void start(Runnable work) {
        container.start(work);
    }

    @Override
    public void addListener(AsyncListener listener) {
        container.addListener(relay(listener));
    }

    @Override
    public void addListener(AsyncListener listener, ServletRequest request, ServletResponse response) {
        container.addListener(relay(listener), request, response);
    }

    @Override
    public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
        return container.createListener(type);
    }

    @Override
    public void setTimeout(long millis) {
        container.setTimeout(millis);
    }

    @Override
    public long getTimeout() {
        return container.getTimeout();
    }

    /** Passes events on with the filter's context and wrappers in them. With no listener, it is the filter's own. */
    private final class Relay implements AsyncListener {
        private final @Nullable AsyncListener listener;

        Relay(@Nullable AsyncListener listener) {
            this.listener = listener;
        }

        @Override
        public void onComplete(AsyncEvent event) throws IOException {
            if (listener == null) {
                lifecycle.completed();
            } else {
                listener.onComplete(translate(event));
            }
        }

        @Override
        public void onTimeout(AsyncEvent event) throws IOException {
            try {
                if (listener != null) {
                    listener.onTimeout(translate(event));
                }
            } finally {
                giveUpIfUnhandled();
            }
        }

        @Override
        public void onError(AsyncEvent event) throws IOException {
            try {
                if (listener != null) {
                    listener.onError(translate(event));
                }
            } finally {
                giveUpIfUnhandled();
            }
        }

        @Override
        public void onStartAsync(AsyncEvent event) throws IOException {
            if (listener != null) {
                // This comes from within startAsync, and the listener may use the new cycle at once.
                container = event.getAsyncContext();
                listener.onStartAsync(translate(event));
            }
        }

        /** If no listener has ended the cycle, the container answers with an error of its own. */
        private void giveUpIfUnhandled() {
            if (lastListener == this && !ended) {
                lifecycle.giveUp();
            }
        }

        private AsyncEvent translate(AsyncEvent event) {
            ServletRequest request = event.getSuppliedRequest();
            ServletResponse response = event.getSuppliedResponse();
            return new AsyncEvent(
                    ProvingAsyncContext.this,
                    request == null ? null : wrap(request),
                    response == null ? null : lifecycle.wrap(response),
                    event.getThrowable());
        }
    }
}
