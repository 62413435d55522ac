package dev.sporf.servlet.internal.upload;

import dev.sporf.prover.RequestBody;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the input buffer of Tomcat's request. The next request must find the real one there, so the tap is in
 * place only during a dispatch or an async cycle. Tomcat's count of bytes shows any that passed in between.
 *
 * <p>The monitor is never held across a read that may block.
 */
@SuppressWarnings("ReferenceEquality")
final class TomcatTap implements Tap, AsyncListener {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final HttpServletRequest request;
    private final TomcatSource.Coyote coyote;
    private final RequestBody body;
    private final Object requestId;
    private final Object input;
    private final Object standIn;

    private boolean listening;
    private boolean reading;
    private long admitted;

    TomcatTap(HttpServletRequest request, TomcatSource.Coyote coyote, RequestBody body) {
        this.request = request;
        this.coyote = coyote;
        this.body = body;
        this.requestId = coyote.id();
        this.input = Objects.requireNonNull(coyote.input());
        this.standIn = coyote.newInput(this::intercept);
    }

    @Override
    public synchronized HttpServletRequest enter(HttpServletRequest given) {
        if (coyote.input() != standIn) {
            if (coyote.bytesRead() != admitted) {
                body.fail();
            }
            coyote.setInput(standIn);
        }
        return given;
    }

    @Override
    public synchronized void leave() {
        try {
            if (!listening && request.isAsyncStarted()) {
                request.getAsyncContext().addListener(this);
                listening = true;
            }
        } catch (IllegalStateException cycleHasJustEnded) {
            // Then nothing reads until the next dispatch.
        }
        if (!listening) {
            withdraw();
        }
    }

    private synchronized void withdraw() {
        if (coyote.input() == standIn) {
            coyote.setInput(input);
        }
    }

    private @Nullable Object intercept(Object self, Method method, Object @Nullable [] arguments) throws IOException {
        if (!requestId.equals(coyote.id())) {
            // Tomcat dropped the request without a word to its listeners.
            withdraw();
        } else if (method.getName().equals("doRead")) {
            return read(Objects.requireNonNull(arguments)[0]);
        }
        return Reflection.invoke(method, input, arguments);
    }

    private int read(Object handler) throws IOException {
        noteRead(true, 0);
        int count = 0;
        try {
            count = coyote.read(input, handler);
            if (!body.admit(count > 0 ? coyote.pieceIn(handler) : NOTHING)) {
                // Or the application's next read would find the piece there.
                if (count > 0) {
                    coyote.pieceIn(handler).limit(0);
                }
                throw new IOException(Taps.TOO_LATE);
            }
            if (count < 0 || coyote.isFinished()) {
                body.end();
            }
            return count;
        } catch (IOException | RuntimeException e) {
            body.fail();
            throw e;
        } finally {
            noteRead(false, Math.max(count, 0));
        }
    }

    private synchronized void noteRead(boolean underWay, int count) {
        reading = underWay;
        admitted += count;
    }

    @Override
    public void finish(boolean mayWait) {
        body.readOn(this::poll, mayWait);
        body.stop();
    }

    private synchronized int poll(Consumer<ByteBuffer> sink) throws IOException {
        if (reading || coyote.input() != standIn) {
            throw new IOException("the input is in other hands");
        }
        if (coyote.isNonBlocking() && !coyote.isFinished()) {
            throw new IOException("the input belongs to a listener");
        }
        return coyote.poll(input, sink);
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onComplete(AsyncEvent event) {
        withdraw();
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onError(AsyncEvent event) {}
}
