package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.CUT_OFF;
import static dev.sporf.attest.Cause.MALFORMED;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.stream.Chunk;
import dev.sporf.attest.internal.stream.Frame;
import dev.sporf.attest.internal.stream.FrameParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** The frames of a body as far as it has arrived, after steps 1 and 2 of a stream. It never waits. For one thread at a time. */
public final class FrameInput {
    private static final long LISTENING = Long.MIN_VALUE;

    private final TimedBody body;
    private final @Nullable Gunzip gunzip;
    private final @Nullable FrameParser parser;
    private final LongSupplier clock;
    private ByteBuffer coded = ByteBuffer.allocate(0);
    private ByteBuffer plain = coded;
    private boolean hasLastFrame;
    private boolean isOver;

    /** Since when bytes may have lain unread. */
    private final AtomicLong unreadSince;

    private long unreadMillis;

    /** A body that is not framed, which only a report-only client reads so, is given as frames that prove nothing. */
    FrameInput(TimedBody body, boolean isGzip, boolean isFramed, LongSupplier clock) {
        this.body = body;
        this.gunzip = isGzip ? new Gunzip() : null;
        this.parser = isFramed ? new FrameParser() : null;
        this.clock = clock;
        this.unreadSince = new AtomicLong(clock.getAsLong());
    }

    /** The listener must not block. */
    void onArrival(Runnable listener) {
        body.onArrival(() -> {
            unreadSince.compareAndSet(LISTENING, clock.getAsLong());
            listener.run();
        });
    }

    /** Null if no whole frame is at hand. */
    @Nullable
    Frame next() throws Rejection {
        long now = clock.getAsLong();
        long since = unreadSince.getAndSet(LISTENING);
        unreadMillis += since == LISTENING ? 0 : Math.max(0, now - since);
        while (plain.hasRemaining() || fill()) {
            Frame frame = parser == null ? unframed() : Rejection.parsing(() -> parser.next(plain));
            if (frame != null) {
                unreadSince.set(now);
                hasLastFrame = frame.chunk().end();
                return frame;
            }
        }
        return null;
    }

    /** How much of a frame's delay is the reader's own doing. No frame is excused more than the one before it needed. */
    long excuse(long delayMillis) {
        unreadMillis = Math.min(unreadMillis, Math.max(0, delayMillis));
        return unreadMillis;
    }

    boolean hasLastFrame() {
        return hasLastFrame;
    }

    /** Whether the body has ended, as it should, after the last frame. */
    boolean isOver() {
        return isOver;
    }

    /** For any thread. */
    void close() {
        body.close();
    }

    private Frame unframed() {
        byte[] bytes = new byte[plain.remaining()];
        plain.get(bytes);
        return new Frame(new Chunk(new byte[0], 0, false, bytes), "", null, null);
    }

    private boolean fill() throws Rejection {
        try {
            while (true) {
                plain = gunzip == null ? coded : gunzip.decode(coded);
                if (plain.hasRemaining()) {
                    return true;
                }
                ByteBuffer more = body.poll();
                if (more == null) {
                    isOver = body.hasEnded();
                    Rejection.require(
                            !isOver || hasLastFrame || parser == null,
                            CUT_OFF,
                            "the body ended before the stream's last frame");
                    return false;
                }
                coded = more;
            }
        } catch (DataFormatException e) {
            throw new Rejection(MALFORMED, "the body's gzip coding is broken: " + e.getMessage());
        } catch (IOException e) {
            Rejection.require(hasLastFrame, CUT_OFF, String.valueOf(e.getMessage()));
            isOver = true;
            return false;
        }
    }
}
