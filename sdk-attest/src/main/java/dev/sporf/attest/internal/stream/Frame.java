package dev.sporf.attest.internal.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.internal.codec.FormatException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A chunk and its checkpoint.
 *
 * @param received a new value of {@code Sporf-Received}
 * @param epoch the bytes of an {@link Epoch}
 */
public record Frame(Chunk chunk, String position, @Nullable String received, byte @Nullable [] epoch) {
    /** Without its line feed. */
    public static final int MAX_CHECKPOINT_LENGTH = 8192;

    private static final Pattern CHECKPOINT =
            Pattern.compile(":(0|[1-9][0-9]{0,6}) (0|[1-9][0-9]{0,11}) ([\\w-]{1,32}) ([\\w-]{22})( end)?"
                    + "(?: received=([\\w-]+))?(?: epoch=([\\w-]+))?");

    /** The frame that a checkpoint starts, with a chunk of the right length that the caller has yet to fill. */
    public static Frame parseCheckpoint(String line) {
        Matcher parts = CHECKPOINT.matcher(line);
        if (!parts.matches()) {
            throw new FormatException("a checkpoint is not a length, a time, a position and a MAC");
        }
        int length = Integer.parseInt(parts.group(1));
        if (length > Chunk.MAX_LENGTH) {
            throw new FormatException("a chunk is longer than " + Chunk.MAX_LENGTH + " bytes");
        }
        byte[] mac = Bytes.fromBase64url(parts.group(4), StreamKey.MAC_LENGTH, "a checkpoint's MAC");
        return new Frame(
                new Chunk(mac, Long.parseLong(parts.group(2)), parts.group(5) != null, new byte[length]),
                parts.group(3),
                parts.group(6) == null ? null : new String(value(parts.group(6)), ISO_8859_1),
                parts.group(7) == null ? null : value(parts.group(7)));
    }

    private static byte[] value(String text) {
        return Bytes.fromBase64url(text, text.length() * 3 / 4, "a checkpoint's value");
    }

    /** Whether a line feed follows the chunk, so that the next checkpoint starts a line. */
    public boolean isPadded() {
        byte[] bytes = chunk.bytes();
        return bytes.length > 0 && bytes[bytes.length - 1] != '\n' && bytes[bytes.length - 1] != '\r';
    }

    /** The whole frame, as it is sent. */
    public byte[] toBytes() {
        byte[] bytes = chunk.bytes();
        byte[] line = (":" + bytes.length + " " + chunk.time() + " " + position + " " + Bytes.base64url(chunk.salt())
                        + (chunk.end() ? " end" : "")
                        + (received == null ? "" : " received=" + Bytes.base64url(received.getBytes(ISO_8859_1)))
                        + (epoch == null ? "" : " epoch=" + Bytes.base64url(epoch))
                        + "\n")
                .getBytes(ISO_8859_1);
        byte[] frame = Arrays.copyOf(line, line.length + bytes.length + (isPadded() ? 1 : 0));
        frame[frame.length - 1] = '\n';
        System.arraycopy(bytes, 0, frame, line.length, bytes.length);
        return frame;
    }
}
