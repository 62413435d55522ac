package dev.sporf.servlet;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The writer that the application writes to. It keeps nothing: each write reaches the {@link HeldBody} as bytes. */
final class ProvingWriter extends PrintWriter {
    private final Encoder encoder;
    private final Locale locale;

    ProvingWriter(ProvingResponse response, HeldBody body, PrintWriter container, Charset charset) {
        this(new Encoder(response, body, container, charset), response.dialect().formatLocale(response));
    }

    private ProvingWriter(Encoder encoder, Locale locale) {
        super(encoder);
        this.encoder = encoder;
        this.locale = locale;
    }

    boolean wraps(PrintWriter container) {
        return encoder.container == container;
    }

    /** Starts the text anew, since the bytes so far were dropped, and with them any byte order mark. */
    void restart() {
        encoder.text.restart();
    }

    @Override
    public PrintWriter format(String format, @Nullable Object... arguments) {
        return format(locale, format, arguments);
    }

    /** The container's writer swallows the fault of a client that has left, so it must be asked. */
    @Override
    public boolean checkError() {
        return super.checkError() || (!encoder.body.read(encoder.body::isHeld) && encoder.container.checkError());
    }

    private static final class Encoder extends Writer {
        private final ProvingResponse response;
        private final HeldBody body;
        private final PrintWriter container;
        private final TextEncoder text;
        private final Outlet outlet;
        private final boolean replacesEachSurrogate;

        Encoder(ProvingResponse response, HeldBody body, PrintWriter container, Charset charset) {
            this.response = response;
            this.body = body;
            this.container = container;
            this.text = new TextEncoder(charset);
            this.outlet = new Outlet.Text(container, charset);
            this.replacesEachSurrogate = response.dialect().replacesEachSurrogate(response.getCharacterEncoding());
        }

        @Override
        public void write(char[] chars, int offset, int length) throws IOException {
            if (response.acceptsOutput()) {
                char[] written = replacesEachSurrogate ? withoutSurrogates(chars, offset, length) : chars;
                text.encode(
                        CharBuffer.wrap(written, offset, length),
                        (bytes, count) -> body.write(outlet, bytes, 0, count));
            }
        }

        // Writer's own versions of these two keep a buffer.
        @Override
        public void write(int character) throws IOException {
            write(new char[] {(char) character}, 0, 1);
        }

        @Override
        public void write(String string, int offset, int length) throws IOException {
            char[] chars = new char[length];
            string.getChars(offset, offset + length, chars, 0);
            write(chars, 0, length);
        }

        private static char[] withoutSurrogates(char[] text, int offset, int length) {
            char[] result = text;
            for (int i = offset; i < offset + length; i++) {
                if (Character.isSurrogate(text[i])) {
                    result = result == text ? Arrays.copyOf(text, offset + length) : result;
                    result[i] = '?';
                }
            }
            return result;
        }

        @Override
        public void flush() throws IOException {
            if (response.acceptsOutput()) {
                body.flush(container::flush);
            }
        }

        @Override
        public void close() throws IOException {
            body.ending().close(outlet);
        }
    }
}
