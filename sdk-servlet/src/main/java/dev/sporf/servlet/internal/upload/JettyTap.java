package dev.sporf.servlet.internal.upload;

import dev.sporf.prover.RequestBody;
import dev.sporf.servlet.internal.upload.JettySource.Chunk;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the {@code HttpStream} of Jetty's request, which lives as long as the request. It lies below every handler, so
 * it sees a compressed body as it was sent. No read of it blocks, and each happens under the lock.
 */
final class JettyTap implements Tap {
    private final JettySource jetty;
    private final Object servletInput;
    private final RequestBody body;
    private final ReentrantLock lock = new ReentrantLock();

    /** Null once Jetty is done with the request. */
    private @Nullable Object stream;

    private @Nullable Chunk peeked;
    /** Whether a reader has asked for more and not come back for it. */
    private volatile boolean demanded;
    /** Whether Jetty has thrown the rest away, so that a later reader finds the end. */
    private volatile boolean discarded;

    JettyTap(JettySource jetty, Object servletInput, RequestBody body) {
        this.jetty = jetty;
        this.servletInput = servletInput;
        this.body = body;
    }

    Object wrap(Object inner) {
        stream = inner;
        return jetty.newStream((self, method, arguments) -> intercept(inner, method, arguments));
    }

    /** Over HTTP/2, only a read shows that a request has no body. Jetty repeats the end to whoever reads next. */
    void peek() {
        lock.lock();
        try {
            Chunk first = next(Objects.requireNonNull(stream));
            if (first != null && first.endsBody() && !first.bytes().hasRemaining()) {
                body.end();
            }
            peeked = first;
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Object intercept(Object inner, Method method, Object @Nullable [] arguments) throws IOException {
        switch (method.getName()) {
            case "read" -> {
                return read(inner);
            }
            case "demand" -> demanded = true;
            case "consumeAvailable" -> discarding();
            case "succeeded", "failed" -> withdraw();
            default -> {}
        }
        return Reflection.invoke(method, inner, arguments);
    }

    private @Nullable Object read(Object inner) {
        lock.lock();
        try {
            demanded = false;
            Chunk chunk = next(inner);
            if (chunk == null) {
                return null;
            }
            if (chunk.failed()) {
                body.fail();
            } else if (discarded && !chunk.bytes().hasRemaining()) {
                return chunk.original();
            } else if (!body.admit(chunk.bytes())) {
                jetty.release(chunk);
                return jetty.chunkOf(new IOException(Taps.TOO_LATE));
            } else if (chunk.endsBody()) {
                body.end();
            }
            return chunk.original();
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Chunk next(Object inner) {
        Chunk first = peeked;
        peeked = null;
        return first != null ? first : jetty.read(inner);
    }

    /** Jetty is about to throw the rest away. It may hold a lock that a read needs, so this cannot wait for ours. */
    private void discarding() {
        discarded = true;
        if (lock.tryLock()) {
            try {
                finish(false);
            } finally {
                lock.unlock();
            }
        }
        body.stop();
    }

    private void withdraw() {
        lock.lock();
        try {
            stream = null;
            if (peeked != null) {
                jetty.release(peeked);
                peeked = null;
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void finish(boolean mayWait) {
        if (body.isOpen() && !jetty.hasListener(servletInput)) {
            if (demanded) {
                // A blocking read gave up. Jetty reports its timeout above the stream.
                body.fail();
            }
            body.readOn(this::poll, mayWait);
        }
        body.stop();
    }

    private int poll(Consumer<ByteBuffer> sink) throws IOException {
        lock.lock();
        try {
            if (stream == null || demanded) {
                throw new IOException("the input is in other hands");
            }
            Chunk chunk = next(stream);
            return chunk == null ? 0 : consume(chunk, sink);
        } finally {
            lock.unlock();
        }
    }

    private int consume(Chunk chunk, Consumer<ByteBuffer> sink) throws IOException {
        try {
            if (chunk.failed()) {
                throw new IOException("the request broke off");
            }
            int count = chunk.bytes().remaining();
            if (count > 0) {
                sink.accept(chunk.bytes());
            }
            return chunk.endsBody() ? -1 : count;
        } finally {
            jetty.release(chunk);
        }
    }
}
