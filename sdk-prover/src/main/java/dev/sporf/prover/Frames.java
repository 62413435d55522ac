package dev.sporf.prover;

import dev.sporf.attest.internal.stream.Chunk;
import dev.sporf.prover.internal.http.EventLines;
import dev.sporf.prover.internal.server.StreamTree;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the body of a {@linkplain PendingProof#frames stream} into frames, which a client verifies as they arrive. Send
 * and flush all that each call returns, in order. If the stream breaks off, just leave out {@link #last}: this holds
 * nothing that must be released.
 *
 * <p>Not thread-safe, but it may pass from one thread to another.
 */
public final class Frames {
    private static final byte[] NONE = new byte[0];
    private static final int LONGEST_KEPT_LINE = 65_536;
    private static final int MAX_UTF8_CONTINUATION = 3;

    private final StreamTree tree;
    private final @Nullable EventLines events;
    private final @Nullable RequestBody requestBody;

    /** The start of an event stream's unfinished line, which a checkpoint must not split. */
    private byte[] kept = NONE;

    private int keptLength;
    private @Nullable String received;
    private boolean ended;

    Frames(StreamTree tree, boolean isEventStream, @Nullable RequestBody requestBody, @Nullable String received) {
        this.tree = tree;
        this.events = isEventStream ? new EventLines() : null;
        this.requestBody = requestBody;
        this.received = received;
    }

    /**
     * The frames for the next bytes of the body, which should be all that the application wrote before a flush. There
     * may be none: in {@code text/event-stream}, an unfinished line waits for its end.
     *
     * @throws IllegalStateException after {@link #last}
     */
    public byte[] next(byte[] bytes, int offset, int length) {
        return frames(bytes, offset, length, false);
    }

    /** As {@link #next}, for the bytes that end the body. Call it even if there are none. */
    public byte[] last(byte[] bytes, int offset, int length) {
        return frames(bytes, offset, length, true);
    }

    private byte[] frames(byte[] bytes, int offset, int length, boolean isLast) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (ended) {
            throw new IllegalStateException("the stream has had its last frame");
        }
        ended = isLast;
        Output out = new Output();
        int at = offset;
        int end = offset + length;
        int unfinished = 0;
        if (events != null) {
            for (int cut; (cut = events.endOfEvent(bytes, at, end)) >= 0; at = cut) {
                chunks(bytes, at, cut, false, out);
            }
            unfinished = isLast || events.openField() > LONGEST_KEPT_LINE ? 0 : (int) events.openField();
        }
        int cut = end - unfinished;
        if (isLast || cut > at) {
            chunks(bytes, at, cut, isLast, out);
        }
        keep(bytes, Math.max(at, cut), end);
        return out.toBytes();
    }

    private void keep(byte[] bytes, int from, int to) {
        int length = keptLength + to - from;
        if (length > kept.length) {
            kept = Arrays.copyOf(kept, Math.max(length, 2 * keptLength));
        }
        System.arraycopy(bytes, from, kept, keptLength, to - from);
        keptLength = length;
    }

    /** Frames what was kept and these bytes, as one chunk unless they are too many. */
    private void chunks(byte[] bytes, int from, int to, boolean isLast, Output out) {
        int at = from;
        do {
            int cut = Math.min(to - at, Chunk.MAX_LENGTH - keptLength) + at;
            // An adapter that can only write text needs whole characters.
            for (int i = 0; i < MAX_UTF8_CONTINUATION && cut < to && (bytes[cut] & 0xC0) == 0x80; i++) {
                cut--;
            }
            byte[] chunk = Arrays.copyOf(kept, keptLength + cut - at);
            System.arraycopy(bytes, at, chunk, keptLength, cut - at);
            kept = NONE;
            keptLength = 0;
            out.add(tree.append(chunk, isLast && cut == to, newlyReceived()).toBytes());
            at = cut;
        } while (at < to);
    }

    private @Nullable String newlyReceived() {
        String before = received;
        received = requestBody == null || before == null ? null : requestBody.receivedSoFar();
        return Objects.equals(received, before) ? null : received;
    }

    /** Most calls give one frame, which is not copied. */
    private static final class Output {
        private byte[] first = NONE;
        private @Nullable ByteArrayOutputStream all;

        void add(byte[] frame) {
            if (first.length == 0) {
                first = frame;
                return;
            }
            if (all == null) {
                all = new ByteArrayOutputStream();
                all.writeBytes(first);
            }
            all.writeBytes(frame);
        }

        byte[] toBytes() {
            return all == null ? first : all.toByteArray();
        }
    }
}
