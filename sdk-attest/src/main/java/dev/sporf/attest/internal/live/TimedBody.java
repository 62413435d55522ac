package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.memory.Hold;
import dev.sporf.attest.internal.memory.TooLargeException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow.Subscriber;
import java.util.concurrent.Flow.Subscription;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A response body as a stream whose reads time out, which the JDK's own does not: a request's timeout ends with the
 * headers. It asks for one piece at a time, or for a few of a long body if the budget has room, so memory is constant.
 * For one reader.
 */
final class TimedBody extends InputStream implements Subscriber<List<ByteBuffer>> {
    /** Asking for each piece when the last is read would make two threads wake each other for every one. */
    private static final int PIECES_AHEAD = 16;

    /** The JDK hands over up to three buffers of 16 KiB at once. */
    private static final long BYTES_AHEAD = PIECES_AHEAD * (48L << 10);

    private record Event(
            List<ByteBuffer> data, boolean isLast, @Nullable Throwable failure) {}

    private final LongSupplier nanosToWait;
    private final long maxCoded;
    private final long maxBytes;
    private final CompletableFuture<Subscription> subscription = new CompletableFuture<>();
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Queue<ByteBuffer> unread = new ArrayDeque<>();
    private volatile Runnable arrivalListener = () -> {};
    private final Hold ahead = new Hold();
    private int window = 1;
    private int asked = 1;
    private long received;
    private volatile boolean hasEnded;
    private @Nullable IOException failure;

    /** More than {@code maxCoded} bytes are refused as past {@code maxBytes}, the limit that the caller knows. */
    TimedBody(LongSupplier nanosToWait, long maxCoded, long maxBytes) {
        this.maxCoded = maxCoded;
        this.nanosToWait = nanosToWait;
        this.maxBytes = maxBytes;
    }

    @Override
    public void onSubscribe(Subscription source) {
        source.request(1);
        subscription.complete(source);
    }

    @Override
    public void onNext(List<ByteBuffer> data) {
        add(new Event(data, false, null));
    }

    @Override
    public void onError(Throwable error) {
        add(new Event(List.of(), true, error));
    }

    @Override
    public void onComplete() {
        add(new Event(List.of(), true, null));
    }

    private void add(Event event) {
        events.add(event);
        arrivalListener.run();
    }

    /** For a reader who uses {@link #poll}. It hears of all that arrives from here on. */
    void onArrival(Runnable listener) {
        arrivalListener = listener;
    }

    /** The next piece, with no limit on time or length; null if none is at hand. */
    @Nullable
    ByteBuffer poll() throws IOException {
        while (failure == null && unread.isEmpty() && !events.isEmpty()) {
            failure = take(events.remove());
        }
        if (failure != null) {
            throw failure;
        }
        return unread.poll();
    }

    boolean hasEnded() {
        return hasEnded;
    }

    @Override
    public int read() throws IOException {
        return isAtEnd() ? -1 : unread.element().get() & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (isAtEnd()) {
            return -1;
        }
        int count = Math.min(length, unread.element().remaining());
        unread.element().get(into, offset, count);
        return count;
    }

    /** Waits, unlike other streams: gzip takes 0 to mean that no further member follows. */
    @Override
    public int available() throws IOException {
        return isAtEnd() ? 0 : unread.element().remaining();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
    public void close() {
        ahead.close();
        if (!hasEnded) {
            subscription.thenAccept(Subscription::cancel);
        }
    }

    /** Waits for a byte or the end. A failure is thrown again at each call, since gzip swallows one at a member's end. */
    boolean isAtEnd() throws IOException {
        while (failure == null
                && (unread.isEmpty() ? !hasEnded : !unread.element().hasRemaining())) {
            if (unread.poll() == null) {
                failure = awaitMore();
            }
        }
        if (failure != null) {
            throw failure;
        }
        return unread.isEmpty();
    }

    private @Nullable IOException awaitMore() {
        Event event;
        try {
            long wait = nanosToWait.getAsLong();
            event = wait <= 0 ? null : events.poll(wait, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new InterruptedIOException("interrupted while reading the body");
        }
        if (event == null) {
            return new HttpTimeoutException("the body did not arrive in time");
        }
        if (window == 1 && received > BYTES_AHEAD && Hold.isPlentiful() && ahead.growTo(BYTES_AHEAD)) {
            window = PIECES_AHEAD;
        }
        IOException cut = take(event);
        return cut == null && received > maxCoded ? new TooLargeException(maxBytes) : cut;
    }

    private @Nullable IOException take(Event event) {
        hasEnded = event.isLast();
        if (event.failure() != null) {
            return new IOException("the body was cut short: " + event.failure(), event.failure());
        }
        for (ByteBuffer piece : event.data()) {
            received += piece.remaining();
            unread.add(piece);
        }
        if (!hasEnded && --asked <= window / 2) {
            subscription.join().request(window - asked);
            asked = window;
        }
        return null;
    }
}
