package dev.sporf.servlet.internal.upload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.prover.RequestBody;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tap for any other container: it wraps the stream and the reader. The container's own parsers pass it by, so it
 * cannot know that the application saw no more than it did. It vouches for a whole body, or for nothing.
 */
final class StreamTap implements Tap {
    private static final int PIECE_BYTES = 8192;

    private final HttpServletRequest container;
    private final RequestBody body;

    private volatile @Nullable Stream stream;
    private volatile @Nullable BufferedReader reader;
    private volatile boolean nonBlocking;
    private volatile boolean touched;

    private StreamTap(HttpServletRequest container, RequestBody body) {
        this.container = container;
        this.body = body;
    }

    static Tap open(HttpServletRequest request, RequestBody body, Runnable readAhead) {
        long declared = request.getContentLengthLong();
        if (declared == 0 || isFramedAsEmpty(request, declared)) {
            body.end();
        } else if (declared < 0 && isForm(request.getContentType())) {
            // With no length to compare, what a parser left over could pass for the whole.
            body.fail();
        }
        return body.isOpen() ? new StreamTap(request, body) : Tap.NONE;
    }

    /** In HTTP/1 the headers show that there is no body. In later versions they need not. */
    static boolean isFramedAsEmpty(HttpServletRequest request, long declared) {
        return declared <= 0
                && request.getProtocol().startsWith("HTTP/1.")
                && request.getHeader("Transfer-Encoding") == null;
    }

    private static boolean isForm(@Nullable String type) {
        String lower = type == null ? "" : type.toLowerCase(Locale.ROOT);
        return lower.contains("multipart/") || lower.contains("x-www-form-urlencoded");
    }

    @Override
    public HttpServletRequest enter(HttpServletRequest request) {
        boolean isTapped = request instanceof Request
                || (request instanceof ServletRequestWrapper wrapper && wrapper.isWrapperFor(Request.class));
        return isTapped ? request : new Request(request);
    }

    @Override
    public void finish(boolean mayWait) {
        // To ask for the stream may send 100 Continue.
        if (mayWait && !nonBlocking && (stream != null || container.getHeader("Expect") == null)) {
            body.readOn(this::poll, true);
        }
        body.fail();
    }

    /** Only a read finds the end of a stream, so this waits for as long as the container lets a read wait. */
    private int poll(Consumer<ByteBuffer> sink) throws IOException {
        byte[] piece = new byte[PIECE_BYTES];
        int count;
        try {
            count = source().read(piece);
        } catch (IllegalStateException readerInUse) {
            throw new IOException(readerInUse);
        }
        if (count > 0) {
            sink.accept(ByteBuffer.wrap(piece, 0, count));
        }
        return count;
    }

    private ServletInputStream source() throws IOException {
        ServletInputStream source = container.getInputStream();
        if (!touched && source.isFinished() && container.getHeader("Transfer-Encoding") != null) {
            body.fail(); // Something has read it past the wrapper.
        }
        touched = true;
        return source;
    }

    private final class Request extends HttpServletRequestWrapper {
        Request(HttpServletRequest request) {
            super(request);
        }

        @Override
        public ServletInputStream getInputStream() throws IOException {
            if (reader != null) {
                throw new IllegalStateException("getReader() has been called for this request");
            }
            Stream known = stream;
            if (known == null) {
                known = new Stream(source());
                stream = known;
            }
            return known;
        }

        @Override
        public BufferedReader getReader() throws IOException {
            BufferedReader known = reader;
            if (known != null) {
                return known;
            }
            if (stream != null) {
                throw new IllegalStateException("getInputStream() has been called for this request");
            }
            String charset = Objects.requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
            BufferedReader made = new BufferedReader(new InputStreamReader(getInputStream(), charset));
            reader = made;
            return made;
        }
    }

    /** It is never closed, which leaves the rest for {@link #finish}. */
    private final class Stream extends ServletInputStream {
        private final ServletInputStream inner;
        private final InputStream watched;

        Stream(ServletInputStream inner) {
            this.inner = inner;
            this.watched = body.watch(inner);
        }

        @Override
        public int read() throws IOException {
            return watched.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return watched.read(bytes, offset, length);
        }

        @Override
        public int available() throws IOException {
            return inner.available();
        }

        @Override
        public boolean isFinished() {
            return inner.isFinished();
        }

        @Override
        public boolean isReady() {
            return inner.isReady();
        }

        @Override
        public void setReadListener(ReadListener listener) {
            inner.setReadListener(listener);
            nonBlocking = true;
        }
    }
}
