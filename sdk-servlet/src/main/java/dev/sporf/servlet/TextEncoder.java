package dev.sporf.servlet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;

/** Encodes as an {@code OutputStreamWriter} does, without the 8 KiB that one would hold for each idle stream. */
final class TextEncoder {
    interface Sink {
        void accept(byte[] bytes, int length) throws IOException;
    }

    private static final int LARGEST_PIECE = 8192;
    /** Room for a byte order mark or a shift. */
    private static final int SLACK = 16;

    private final CharsetEncoder encoder;
    /** The first half of a surrogate pair, or empty. */
    private String left = "";

    TextEncoder(Charset charset) {
        encoder = charset.newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE);
    }

    /** Gives the sink pieces of whole characters. */
    void encode(CharBuffer text, Sink sink) throws IOException {
        CharBuffer source = left.isEmpty() ? text : CharBuffer.wrap(left + text);
        ByteBuffer bytes = ByteBuffer.allocate(
                (int) Math.min(LARGEST_PIECE, SLACK + source.remaining() * encoder.maxBytesPerChar()));
        boolean more;
        do {
            more = encoder.encode(source, bytes.clear(), false).isOverflow();
            if (bytes.position() > 0) {
                sink.accept(bytes.array(), bytes.position());
            }
        } while (more);
        left = source.hasRemaining() ? source.toString() : "";
    }

    void restart() {
        encoder.reset();
        left = "";
    }
}
