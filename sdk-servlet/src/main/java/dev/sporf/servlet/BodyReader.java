package dev.sporf.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads the body of a request to an endpoint, with no thread waiting for it. The container calls in on one thread at a
 * time, but the deadline and an eviction come on others: whoever takes the buffer away decides how the reading ends.
 */
final class BodyReader implements ReadListener, AsyncListener, HoldTimer.Waiter, PostedBodies.Holder {
    private static final byte[] UNALLOCATED = new byte[0];
    private static final int DEADLINE_MILLIS = 20_000;

    /** Bounds the number of small bodies, since each keeps a request open in the container. */
    private static final int OVERHEAD = 16 << 10;

    private final CompletableFuture<Optional<byte[]>> result = new CompletableFuture<>();
    private final AtomicReference<byte @Nullable []> buffer = new AtomicReference<>(UNALLOCATED);
    private final Services services;
    private final AsyncContext context;
    private final ServletInputStream in;
    private int size;

    private BodyReader(Services services, AsyncContext context) throws IOException {
        this.services = services;
        this.context = context;
        this.in = context.getRequest().getInputStream();
    }

    /**
     * The first {@code limit} bytes of the body, or empty if they took too long or their room was needed. If the client
     * leaves, the request is ended here and the future never completes.
     */
    static CompletableFuture<Optional<byte[]>> read(Services services, AsyncContext context, int limit)
            throws IOException {
        BodyReader reader = new BodyReader(services, context);
        reader.start(capacity(context.getRequest(), limit));
        return reader.result;
    }

    /** Reads none of the body. Tomcat would hold a thread until the rest arrives, unless a listener is set. */
    static void ignore(Services services, AsyncContext context) throws IOException {
        BodyReader reader = new BodyReader(services, context);
        reader.buffer.set(null);
        reader.in.setReadListener(reader);
    }

    /** The same as {@link #read}, on the caller's thread, where the container's idle timeout is the only deadline. */
    static Optional<byte[]> readBlocking(PostedBodies memory, ServletRequest request, int limit) throws IOException {
        int capacity = capacity(request, limit);
        if (!memory.pin(capacity)) {
            return Optional.empty();
        }
        try {
            return Optional.of(request.getInputStream().readNBytes(capacity));
        } finally {
            memory.unpin(capacity);
        }
    }

    /** With one byte to spare, a reader goes on until the container has seen the end. */
    private static int capacity(ServletRequest request, int limit) {
        long declared = request.getContentLengthLong();
        return declared < 0 || declared >= limit ? limit : (int) declared + 1;
    }

    private void start(int capacity) {
        context.addListener(this);
        services.memory().posted().enter(this, OVERHEAD + capacity);
        buffer.compareAndSet(UNALLOCATED, new byte[capacity]);
        services.timer().start(this, DEADLINE_MILLIS);
        in.setReadListener(this);
    }

    @Override
    public void onDataAvailable() throws IOException {
        for (byte[] body; (body = buffer.get()) != null && in.isReady(); ) {
            int count = in.read(body, size, body.length - size);
            if (count < 0) {
                return;
            }
            size += count;
            if (size == body.length) {
                onAllDataRead();
            }
        }
    }

    @Override
    public void onAllDataRead() {
        byte[] body = stop();
        if (body != null) {
            result.complete(Optional.of(Arrays.copyOf(body, size)));
        }
    }

    /** Nothing may be left to another thread: once this returns, Tomcat gives the response to another request. */
    @Override
    public void onError(Throwable failure) {
        if (stop() != null) {
            ((HttpServletResponse) context.getResponse()).setStatus(HttpServletResponse.SC_REQUEST_TIMEOUT);
            context.complete();
        }
    }

    @Override
    public void onError(AsyncEvent event) {}

    @Override
    public void onComplete(AsyncEvent event) {
        services.memory().posted().gone(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}

    @Override
    public void timeUp() {
        evict();
    }

    @Override
    public boolean mayBlock() {
        return false;
    }

    @Override
    public void evict() {
        if (stop() != null) {
            result.complete(Optional.empty());
        }
    }

    /** Returns the buffer to the first caller only. */
    private byte @Nullable [] stop() {
        services.timer().cancel(this);
        services.memory().posted().leave(this);
        return buffer.getAndSet(null);
    }
}
