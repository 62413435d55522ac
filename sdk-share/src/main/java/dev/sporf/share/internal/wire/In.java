package dev.sporf.share.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.StrictReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** Reads the formats of sharing. Every error is {@code MALFORMED} and names the format. Not thread-safe. */
public final class In extends StrictReader<Failure> {
    private static final int KEY_ID_BYTES = 16;

    private final String format;

    public In(String format, byte[] bytes) {
        super(bytes);
        this.format = format;
    }

    /** Starts to read a format that begins with this label, which may be empty, and its version. */
    public static In versioned(String format, String label, byte[] bytes) throws Failure {
        In in = new In(format, bytes);
        in.header(label);
        return in;
    }

    public String text() throws Failure {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(vec16())).toString();
        } catch (CharacterCodingException e) {
            throw malformed("text is not UTF-8");
        }
    }

    public KeyId keyId() throws Failure {
        return KeyId.fromHex(HexFormat.of().formatHex(bytes(KEY_ID_BYTES)));
    }

    /** Returns {@code value}, provided that nothing is left to read. */
    public <T> T end(T value) throws Failure {
        end();
        return value;
    }

    public void require(boolean condition, String otherwise) throws Failure {
        if (!condition) {
            throw malformed(otherwise);
        }
    }

    public Failure malformed(String cause) {
        return Failure.Code.MALFORMED.because("malformed " + format + ": " + cause);
    }

    @Override
    public Failure fault(String predicate) {
        return malformed("it " + predicate);
    }
}
