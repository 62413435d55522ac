package dev.sporf.share.internal.http;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Copies a response's body straight into the caller's buffer. It is handed over as soon as the headers
 * are in, and the caller then waits on it, so that it can tell a slow server from a stalled one.
 */
final class BoundedBody implements HttpResponse.BodySubscriber<BoundedBody> {
    /** A server that sends less than this within a timeout, and has more to send, has stalled. */
    private static final int MIN_BYTES_PER_TIMEOUT = 1 << 16;

    private final byte[] buffer;
    private final int limit;
    private final CountDownLatch ended = new CountDownLatch(1);

    private Flow.@Nullable Subscription subscription;
    private @Nullable Throwable error;
    private int length;
    private boolean overflowed;
    private boolean abandoned;

    BoundedBody(byte[] buffer, int limit) {
        this.buffer = buffer;
        this.limit = limit;
    }

    /** Waits for the end, or for a byte past the limit. */
    void await(Duration timeout) throws IOException, InterruptedException {
        for (int before = 0; !ended.await(timeout.toMillis(), TimeUnit.MILLISECONDS); ) {
            int now = length();
            if (now - before < MIN_BYTES_PER_TIMEOUT) {
                throw new HttpTimeoutException("too few bytes");
            }
            before = now;
        }
        synchronized (this) {
            if (error != null && !overflowed) {
                throw new IOException(error.getMessage(), error);
            }
        }
    }

    /** Gives the buffer back: nothing writes to it afterwards. An unfinished response loses its connection. */
    void abandon() {
        Flow.Subscription unfinished;
        synchronized (this) {
            abandoned = true;
            unfinished = ended.getCount() > 0 || overflowed ? subscription : null;
        }
        if (unfinished != null) {
            unfinished.cancel();
        }
    }

    synchronized int length() {
        return length;
    }

    synchronized boolean overflowed() {
        return overflowed;
    }

    @Override
    public CompletionStage<BoundedBody> getBody() {
        return CompletableFuture.completedFuture(this);
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        if (adopt(subscription)) {
            subscription.request(Long.MAX_VALUE);
        } else {
            subscription.cancel();
        }
    }

    private synchronized boolean adopt(Flow.Subscription subscription) {
        this.subscription = subscription;
        return !abandoned;
    }

    @Override
    public synchronized void onNext(List<ByteBuffer> pieces) {
        if (abandoned) {
            return;
        }
        for (ByteBuffer piece : pieces) {
            int count = Math.min(piece.remaining(), limit - length);
            piece.get(buffer, length, count);
            length += count;
            if (piece.hasRemaining()) {
                overflowed = true;
                ended.countDown();
            }
        }
    }

    @Override
    public synchronized void onError(Throwable failure) {
        error = failure;
        ended.countDown();
    }

    @Override
    public void onComplete() {
        ended.countDown();
    }
}
