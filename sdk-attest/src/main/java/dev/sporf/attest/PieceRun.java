package dev.sporf.attest;

import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.check.SavedStream;
import dev.sporf.attest.internal.live.Piece;
import dev.sporf.attest.internal.stream.Frontier;
import dev.sporf.internal.codec.ByteWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Pieces in a row, kept for evidence. The last is not copied, so the usual run of one costs nothing. The others are
 * packed, and let go once they are too many for a file. Thread-safe.
 */
final class PieceRun {
    /** {@code start} is the stream's tree before the run. */
    record Packed(Frontier start, byte[] chunks, Piece last) {}

    private Frontier start = Frontier.EMPTY;
    private @Nullable ByteArrayOutputStream earlier = new ByteArrayOutputStream(0);
    private @Nullable Piece last;

    synchronized void add(Piece piece) {
        if (last == null && piece.place() != null) {
            start = piece.place().before();
        }
        if (last != null && earlier != null) {
            earlier.writeBytes(SavedStream.pack(last.chunk()));
            earlier = earlier.size() > EvidenceFile.MAX_BODY_BYTES ? null : earlier;
        }
        last = piece;
    }

    synchronized @Nullable Piece last() {
        return last;
    }

    synchronized Packed pack() throws IOException {
        if (last == null) {
            throw new IllegalStateException("no chunk has been read, so there is no evidence");
        }
        byte[] tail = SavedStream.pack(last.chunk());
        if (earlier == null || earlier.size() + tail.length > EvidenceFile.MAX_BODY_BYTES) {
            throw new IOException("an evidence file holds at most 64 MiB of a stream");
        }
        return new Packed(
                start, new ByteWriter().bytes(earlier.toByteArray()).bytes(tail).toBytes(), last);
    }
}
