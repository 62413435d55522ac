package dev.sporf.servlet;

import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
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
        encoder.bytes = null;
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
        private final Charset charset;
        private final Outlet outlet;
        private final boolean replacesEachSurrogate;
        private @Nullable Writer bytes;

        Encoder(ProvingResponse response, HeldBody body, PrintWriter container, Charset charset) {
            this.response = response;
            this.body = body;
            this.container = container;
            this.charset = charset;
            this.outlet = new Outlet.Text(container, charset);
            this.replacesEachSurrogate = response.dialect().replacesEachSurrogate(response.getCharacterEncoding());
        }

        @Override
        public void write(char[] text, int offset, int length) throws IOException {
            if (!response.acceptsOutput()) {
                return;
            }
            if (bytes == null) {
                bytes = new OutputStreamWriter(new ToBody(), charset);
            }
            bytes.write(replacesEachSurrogate ? withoutSurrogates(text, offset, length) : text, offset, length);
            bytes.flush();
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
            if (response.acceptsOutput() && body.flush()) {
                container.flush();
            }
        }

        @Override
        public void close() throws IOException {
            body.close(outlet);
        }

        private final class ToBody extends OutputStream {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] encoded, int offset, int length) throws IOException {
                body.write(outlet, encoded, offset, length);
            }
        }
    }
}
