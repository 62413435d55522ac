package dev.sporf.servlet.internal.upload;

import static dev.sporf.servlet.internal.upload.Reflection.call;
import static dev.sporf.servlet.internal.upload.Reflection.get;

import dev.sporf.prover.RequestBody;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The parts of Jetty 12 that a {@link JettyTap} uses. All are public. */
final class JettySource implements Taps.Source {
    /** A handler that inflates requests or compresses responses changes these on their way to the servlet. */
    private static final List<String> REWRITTEN =
            List.of("content-encoding", "content-length", "if-match", "if-none-match");

    private final Class<?> streamType;
    private final Method coreRequest;
    private final Method requestInfo;
    private final Method httpInput;
    private final Method isAsync;
    private final Method unwrap;
    private final Method headers;
    private final Method valuesOf;
    private final Method declaredLength;
    private final Method bytesRead;
    private final Method addWrapper;
    private final Method read;
    private final Method buffer;
    private final Method isLast;
    private final Method failure;
    private final Method release;
    private final Method failedChunk;

    JettySource(Class<?> servletRequest) throws ReflectiveOperationException {
        coreRequest = servletRequest.getMethod("getRequest");
        requestInfo = servletRequest.getMethod("getServletRequestInfo");
        httpInput = requestInfo.getReturnType().getMethod("getHttpInput");
        isAsync = httpInput.getReturnType().getMethod("isAsync");
        Class<?> core = coreRequest.getReturnType();
        unwrap = core.getMethod("unWrap", core);
        headers = core.getMethod("getHeaders");
        valuesOf = headers.getReturnType().getMethod("getValuesList", String.class);
        declaredLength = core.getMethod("getLength");
        bytesRead = core.getMethod("getContentBytesRead", core);
        addWrapper = core.getMethod("addHttpStreamWrapper", Function.class);
        streamType = Reflection.sibling(core, "org.eclipse.jetty.server.HttpStream");
        read = streamType.getMethod("read");
        Class<?> chunk = read.getReturnType();
        buffer = chunk.getMethod("getByteBuffer");
        isLast = chunk.getMethod("isLast");
        failure = chunk.getMethod("getFailure");
        release = chunk.getMethod("release");
        failedChunk = chunk.getMethod("from", Throwable.class);
    }

    @Override
    public Tap open(HttpServletRequest request, RequestBody body, Runnable readAhead) {
        Object core = arrived(request);
        long declared = (Long) get(declaredLength, core);
        if (StreamTap.isFramedAsEmpty(request, declared)) {
            body.end();
        } else if ((Long) get(bytesRead, null, core) != 0) {
            readAhead.run();
            body.fail();
        } else if (request.getDispatcherType() == DispatcherType.ERROR) {
            // Jetty has thrown the body away before any error page.
            body.stop();
        } else {
            JettyTap tap = new JettyTap(this, get(httpInput, get(requestInfo, request)), body);
            call(addWrapper, core, (UnaryOperator<Object>) tap::wrap);
            if (declared <= 0) {
                tap.peek();
            }
            return tap;
        }
        return Tap.NONE;
    }

    @Override
    @SuppressWarnings("unchecked")
    public List<String> lines(HttpServletRequest request, String name) {
        for (String rewritten : REWRITTEN) {
            if (rewritten.equalsIgnoreCase(name)) {
                return (List<String>) get(valuesOf, get(headers, arrived(request)), name);
            }
        }
        return Taps.Source.super.lines(request, name);
    }

    /** Jetty's core request, before any handler wrapped it. */
    private Object arrived(HttpServletRequest request) {
        return get(unwrap, null, get(coreRequest, request));
    }

    Object newStream(InvocationHandler handler) {
        return Reflection.implement(streamType, handler);
    }

    boolean hasListener(Object input) {
        return (Boolean) get(isAsync, input);
    }

    /** Never blocks, and never sends 100 Continue. Null if nothing has arrived. */
    @Nullable
    Chunk read(Object stream) {
        Object chunk = call(read, stream);
        if (chunk == null) {
            return null;
        }
        boolean failed = call(failure, chunk) != null;
        return new Chunk(chunk, (ByteBuffer) get(buffer, chunk), failed, !failed && (Boolean) get(isLast, chunk));
    }

    void release(Chunk chunk) {
        call(release, chunk.original());
    }

    Object chunkOf(IOException fault) {
        return get(failedChunk, null, fault);
    }

    /** A {@code Content.Chunk}. */
    record Chunk(Object original, ByteBuffer bytes, boolean failed, boolean endsBody) {}
}
