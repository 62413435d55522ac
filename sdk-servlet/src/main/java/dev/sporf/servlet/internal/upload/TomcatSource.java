package dev.sporf.servlet.internal.upload;

import static dev.sporf.servlet.internal.upload.Reflection.call;
import static dev.sporf.servlet.internal.upload.Reflection.get;

import dev.sporf.prover.RequestBody;
import jakarta.servlet.ReadListener;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The parts of Tomcat 10.1 and 11 that a {@link TomcatTap} uses. */
final class TomcatSource implements Taps.Source {
    private final Class<?> inputType;
    private final Class<?> handlerType;
    private final Field catalinaRequest;
    private final Field listener;
    private final Field hook;
    private final Method coyoteRequest;
    private final Method requestId;
    private final Method getInput;
    private final Method setInput;
    private final Method bytesRead;
    private final Method isFinished;
    private final Method getListener;
    private final Method action;
    private final Method available;
    private final Method doRead;
    private final Method handlersBuffer;
    private final Object askAvailable;
    private final Object deafListener = Reflection.implement(ReadListener.class, (self, method, arguments) -> null);

    TomcatSource(Class<?> facade) throws ReflectiveOperationException {
        catalinaRequest = Reflection.field(facade, "request");
        coyoteRequest = catalinaRequest.getType().getMethod("getCoyoteRequest");
        Class<?> coyote = coyoteRequest.getReturnType();
        Class<?> actionCode = Reflection.sibling(coyote, "org.apache.coyote.ActionCode");
        inputType = Reflection.sibling(coyote, "org.apache.coyote.InputBuffer");
        handlerType = Reflection.sibling(coyote, "org.apache.tomcat.util.net.ApplicationBufferHandler");
        listener = Reflection.field(coyote, "listener");
        hook = Reflection.field(coyote, "hook");
        requestId = coyote.getMethod("getRequestId");
        getInput = coyote.getMethod("getInputBuffer");
        setInput = coyote.getMethod("setInputBuffer", inputType);
        bytesRead = coyote.getMethod("getBytesRead");
        isFinished = coyote.getMethod("isFinished");
        getListener = coyote.getMethod("getReadListener");
        action = coyote.getMethod("action", actionCode, Object.class);
        available = coyote.getMethod("getAvailable");
        doRead = inputType.getMethod("doRead", handlerType);
        handlersBuffer = handlerType.getMethod("getByteBuffer");
        askAvailable = actionCode.getField("AVAILABLE").get(null);
    }

    @Override
    public Tap open(HttpServletRequest request, RequestBody body, Runnable readAhead) {
        Coyote coyote = new Coyote(get(coyoteRequest, Reflection.read(catalinaRequest, request)));
        if (coyote.bytesRead() > 0) {
            readAhead.run();
            body.fail();
        } else if (coyote.isFinished()) {
            body.end();
        }
        return body.isOpen() ? new TomcatTap(request, coyote, body) : Tap.NONE;
    }

    /** An {@code org.apache.coyote.Request}, which Tomcat uses again for later requests. */
    final class Coyote {
        private final Object request;

        private Coyote(Object request) {
            this.request = request;
        }

        Object id() {
            return get(requestId, request);
        }

        /** The {@code InputBuffer} that every read goes to. It has undone the chunking. */
        @Nullable
        Object input() {
            return call(getInput, request);
        }

        void setInput(Object input) {
            call(setInput, request, input);
        }

        Object newInput(InvocationHandler handler) {
            return Reflection.implement(inputType, handler);
        }

        /** Counts what the application was given, and not what {@link #poll} took. */
        long bytesRead() {
            return (Long) get(bytesRead, request);
        }

        boolean isFinished() {
            return (Boolean) get(isFinished, request);
        }

        boolean isNonBlocking() {
            return call(getListener, request) != null;
        }

        /** Has the input put its next piece in the handler. Returns the piece's length, or -1 at the end. */
        int read(Object input, Object handler) throws IOException {
            return (Integer) Objects.requireNonNull(Reflection.invoke(doRead, input, handler));
        }

        ByteBuffer pieceIn(Object handler) {
            return (ByteBuffer) get(handlersBuffer, handler);
        }

        /** Reads without blocking, and without the request's own {@code doRead}, which may send 100 Continue. */
        int poll(Object input, Consumer<ByteBuffer> sink) throws IOException {
            if (isFinished()) {
                return -1;
            }
            call(action, request, askAvailable, true);
            if ((Integer) get(available, request) <= 0) {
                return 0;
            }
            Object handler = newHandler();
            int count = readWithoutBlocking(input, handler);
            if (count > 0) {
                sink.accept(pieceIn(handler));
            }
            return count;
        }

        /**
         * What is available may be a chunk's framing alone, and Tomcat waits for more unless there is a listener. With
         * one, it schedules a call to it at the body's end, which must not reach the connection.
         */
        private int readWithoutBlocking(Object input, Object handler) throws IOException {
            Object connection = Reflection.read(hook, request);
            Thread reader = Thread.currentThread();
            Object muted = Reflection.implement(hook.getType(), (self, method, arguments) -> {
                boolean isForListener = Thread.currentThread().equals(reader)
                        && arguments[0].toString().startsWith("DISPATCH_");
                return isForListener ? null : Reflection.invoke(method, connection, arguments);
            });
            Reflection.write(hook, request, muted);
            Reflection.write(listener, request, deafListener);
            try {
                return read(input, handler);
            } finally {
                Reflection.write(listener, request, null);
                Reflection.write(hook, request, connection);
            }
        }

        private Object newHandler() {
            AtomicReference<Object> piece = new AtomicReference<>();
            return Reflection.implement(handlerType, (self, method, arguments) -> {
                if (method.getName().equals("setByteBuffer")) {
                    piece.set(arguments[0]);
                }
                return piece.get();
            });
        }
    }
}
