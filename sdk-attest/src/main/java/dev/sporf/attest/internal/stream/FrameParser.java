package dev.sporf.attest.internal.stream;

import dev.sporf.internal.codec.FormatException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a body into frames, in whatever pieces it arrives. It holds at most one frame. Not thread-safe. */
public final class FrameParser {
    private final StringBuilder line = new StringBuilder();
    private @Nullable Frame frame;
    private int filled;
    private boolean hasEnded;

    /**
     * Takes bytes up to the end of the next frame, or returns null if it took them all without finding one.
     *
     * @throws FormatException if they are not frames, or follow the last frame
     */
    public @Nullable Frame next(ByteBuffer input) {
        if (hasEnded && input.hasRemaining()) {
            throw new FormatException("bytes follow the stream's last frame");
        }
        Frame open = frame != null ? frame : checkpoint(input);
        frame = open;
        if (open == null) {
            return null;
        }
        byte[] chunk = open.chunk().bytes();
        int count = Math.min(input.remaining(), chunk.length - filled);
        input.get(chunk, filled, count);
        filled += count;
        if (filled < chunk.length || (open.isPadded() && !input.hasRemaining())) {
            return null;
        }
        if (open.isPadded() && input.get() != '\n') {
            throw new FormatException("no line feed follows a chunk");
        }
        frame = null;
        filled = 0;
        hasEnded = open.chunk().end();
        return open;
    }

    private @Nullable Frame checkpoint(ByteBuffer input) {
        while (input.hasRemaining()) {
            char next = (char) (input.get() & 0xFF);
            if (next == '\n') {
                Frame started = Frame.parseCheckpoint(line.toString());
                line.setLength(0);
                return started;
            }
            if (line.length() == Frame.MAX_CHECKPOINT_LENGTH) {
                throw new FormatException("a checkpoint is longer than " + Frame.MAX_CHECKPOINT_LENGTH + " bytes");
            }
            line.append(next);
        }
        return null;
    }
}
