package dev.sporf.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The container's stream or writer, whichever the application asked for, as a place to put bytes. */
interface Outlet {
    /** Writes the bytes in pieces of at most {@code piece}. */
    void write(byte[] bytes, int offset, int length, int piece) throws IOException;

    void close() throws IOException;

    /** How much more than its stated buffer a container may keep before it commits. */
    int extraBuffer();

    /** Closes the outlet, or the container's output if nothing was written. */
    static void close(@Nullable Outlet outlet, ServletResponse container) throws IOException {
        (outlet == null ? of(container) : outlet).close();
    }

    /** For a response to which nothing was written, and nothing more will be but ASCII. */
    static Outlet of(ServletResponse container) throws IOException {
        try {
            return new Binary(container.getOutputStream());
        } catch (IllegalStateException writerInUse) {
            return new Text(container.getWriter(), US_ASCII);
        }
    }

    /** Whether checkpoints, which are ASCII, can pass the outlet. With none yet, the application may take the writer. */
    static boolean carriesFrames(@Nullable Outlet outlet, ServletResponse container) {
        if (outlet instanceof Binary) {
            return true;
        }
        String name = outlet instanceof Text text ? text.decoder.charset().name() : container.getCharacterEncoding();
        return name.isEmpty() || Text.EXTENDS_ASCII.matcher(name).matches();
    }

    record Binary(ServletOutputStream stream) implements Outlet {
        @Override
        public void write(byte[] bytes, int offset, int length, int piece) throws IOException {
            int done = 0;
            do {
                int next = Math.min(piece, length - done);
                stream.write(bytes, offset + done, next);
                done += next;
            } while (done < length);
        }

        @Override
        public void close() throws IOException {
            stream.close();
        }

        @Override
        public int extraBuffer() {
            return 0;
        }
    }

    /**
     * Taking the container's writer fixes the charset and the Content-Type by rules that differ between containers, and
     * closes the way to its stream. So the bytes that were hashed are decoded again for the writer. That text has no
     * malformed or unmappable character left, and any encoder turns it into those same bytes.
     */
    final class Text implements Outlet {
        /** Tomcat keeps this many characters ahead of its byte buffer. */
        private static final int CHARACTER_BUFFER = 8192;

        private static final int LARGEST_PIECE = 64 * 1024;

        private static final Pattern EXTENDS_ASCII =
                Pattern.compile("(?i)utf-?8|us-ascii|iso-8859-\\d+|windows-125\\d");

        private final PrintWriter writer;
        private final CharsetDecoder decoder;

        Text(PrintWriter writer, Charset charset) {
            this.writer = writer;
            this.decoder = charset.newDecoder()
                    .onMalformedInput(CodingErrorAction.REPLACE)
                    .onUnmappableCharacter(CodingErrorAction.REPLACE);
        }

        @Override
        public void write(byte[] bytes, int offset, int length, int piece) {
            ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
            CharBuffer text = CharBuffer.allocate(Math.max(2, Math.min(Math.min(length, piece), LARGEST_PIECE)));
            boolean more;
            do {
                more = decoder.decode(source, text.clear(), false).isOverflow();
                writer.write(text.array(), 0, text.position());
            } while (more);
        }

        @Override
        public void close() {
            writer.close();
        }

        @Override
        public int extraBuffer() {
            return CHARACTER_BUFFER;
        }
    }
}
