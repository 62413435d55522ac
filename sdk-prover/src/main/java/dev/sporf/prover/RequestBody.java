package dev.sporf.prover;

import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.ReceivedBody.End;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.prover.internal.server.OpenProof;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request's body as it arrives, with its content coding, hashed in constant memory for the response's proof.
 *
 * <p>A server with blocking streams gives the application what {@link #watch} returns, and closes that before it proves
 * the response. Any other shows each piece to {@link #admit} before the application sees it, and then calls
 * {@link #end}, {@link #stop} or {@link #fail}. The first of those three counts. Thread-safe.
 */
public final class RequestBody {
    /** The part of a body that the application has left unread. */
    @FunctionalInterface
    public interface Rest {
        /** Gives the sink a piece if one has arrived. Returns its length, 0 if none has, or -1 at the end. */
        int poll(Consumer<ByteBuffer> sink) throws IOException;
    }

    private static final long MAX_READ_ON_BYTES = 8L * BodyHash.BLOCK_BYTES;
    private static final long MAX_READ_ON_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final int MAX_LENGTH_DIGITS = 15;

    private final byte[] secret;
    private final long declared;
    private final boolean expectsContinue;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /** Made with the first byte, which most requests lack. */
    private @Nullable BodyHash hash;
    /** Set once {@link #readOn} has taken bytes: what {@link #stop} reports. */
    private @Nullable ReceivedBody lastStop;

    private @Nullable ReceivedBody told;
    private String toldText = "";

    private volatile long length;
    private volatile @Nullable End end;

    RequestBody(byte[] secret, RequestHead request) {
        this.secret = secret;
        this.declared = parseLength(request.header("Content-Length"));
        this.expectsContinue = request.header("Expect") != null;
    }

    private static long parseLength(@Nullable String value) {
        try {
            return value == null || value.length() > MAX_LENGTH_DIGITS ? -1 : Long.parseUnsignedLong(value);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    /** Whether the body has not ended, been stopped or failed. */
    public boolean isOpen() {
        return end == null;
    }

    /**
     * Takes the next piece, and leaves the buffer as it is. The piece that reaches the {@code Content-Length} ends the
     * body.
     *
     * @return false if the proof cannot cover the piece any more: fail the application's read then
     */
    public boolean admit(ByteBuffer piece) {
        synchronized (this) {
            if (lastStop != null || !isOpen()) {
                return lastStop == null && !piece.hasRemaining();
            }
            add(piece);
        }
        if (length == declared) {
            end();
        }
        return true;
    }

    /** The body has ended, or the request has none. */
    public void end() {
        close(declared < 0 || length == declared ? End.WHOLE : End.BROKEN);
    }

    /** The application will read no more, and has seen only what was admitted. A verdict lists the rest as uncovered. */
    public void stop() {
        close(End.UNREAD);
    }

    /** A read failed, or the application may have seen bytes that were not admitted. Verifiers reject the response. */
    public void fail() {
        close(End.BROKEN);
    }

    /**
     * Reads what the application has left, once it can read no more, so that the proof covers that too. It gives up
     * after 8 MiB or two seconds. If the body {@link #isOpen} afterwards, {@link #stop} it.
     *
     * @param mayWait whether to wait for bytes; it never does for a client that may be waiting for {@code 100 Continue}
     */
    public void readOn(Rest rest, boolean mayWait) {
        boolean waits = mayWait && !mayAwaitContinue();
        long limit = readOnLimit();
        long start = System.nanoTime();
        long lastPiece = start;
        try {
            while (isOpen() && length < limit && System.nanoTime() - start < MAX_READ_ON_NANOS) {
                int count = rest.poll(this::skip);
                if (count < 0) {
                    end();
                } else if (count == 0) {
                    if (!waits || Thread.currentThread().isInterrupted()) {
                        break;
                    }
                    // The pauses grow, so that a client that stalls costs some fifty polls and not thousands.
                    LockSupport.parkNanos(MIN_PAUSE_NANOS + (System.nanoTime() - lastPiece) / 8);
                } else {
                    lastPiece = System.nanoTime();
                }
            }
        } catch (IOException unseenByTheApplication) {
            // What it did see is intact.
        }
        // Not sooner: a server resets an HTTP/2 stream whose last, empty frame it has not read.
        if (length == declared) {
            end();
        }
    }

    /** If the end is out of reach, only the block is finished: a client can check whole blocks without its body. */
    private long readOnLimit() {
        if (declared - length <= MAX_READ_ON_BYTES) {
            return length + MAX_READ_ON_BYTES + 1;
        }
        return length + Math.floorMod(-length, BodyHash.BLOCK_BYTES);
    }

    /** The stream to give the application in place of the server's. Closing it {@linkplain #readOn reads on}, and stops. */
    public InputStream watch(InputStream server) {
        return new WatchedStream(this, server);
    }

    boolean mayAwaitContinue() {
        return expectsContinue && length == 0;
    }

    /** The value of {@code Sporf-Received}: {@link Exchange#LATE} while the body is open, and null if there is none. */
    synchronized @Nullable String received() {
        End known = end;
        if (known == null) {
            return Exchange.LATE;
        }
        if (known == End.WHOLE && length == 0) {
            return null;
        }
        return (known == End.UNREAD && lastStop != null ? lastStop : soFar(known)).toString();
    }

    /** The value for a stream, which cannot wait for the body's end. It is worked out anew only if more was read. */
    synchronized String receivedSoFar() {
        End state = Objects.requireNonNullElse(end, End.UNREAD);
        if (told == null || told.length() != length || told.end() != state) {
            told = state == End.UNREAD && lastStop != null ? lastStop : soFar(state);
            toldText = told.toString();
        }
        return toldText;
    }

    /**
     * Makes a proof that was promised while the body was open, on the thread that closes the body. A verifier can work
     * out only a whole body's value, so any other has no proof.
     */
    void finishLate(OpenProof proof, byte[] sha256) {
        var unused = closed.thenRun(() -> {
            if (end == End.WHOLE) {
                proof.finish(sha256, late().toString());
            } else {
                proof.abandon();
            }
        });
    }

    private synchronized ReceivedBody late() {
        return ReceivedBody.late(length, hash().soFar());
    }

    /** Whether the headers announce a body. Over HTTP/2, a request may have one all the same. */
    static boolean isAnnounced(RequestHead request) {
        return parseLength(request.header("Content-Length")) > 0 || request.header("Transfer-Encoding") != null;
    }

    /** Takes a piece that the application will not see, and notes each block's end as a place to stop. */
    private synchronized void skip(ByteBuffer piece) {
        if (lastStop == null && isOpen()) {
            lastStop = soFar(End.UNREAD);
        }
        for (int at = piece.position(); at < piece.limit() && isOpen(); ) {
            int count = (int) Math.min(piece.limit() - at, BodyHash.BLOCK_BYTES - length % BodyHash.BLOCK_BYTES);
            add(piece.slice(at, count));
            at += count;
            if (length % BodyHash.BLOCK_BYTES == 0) {
                lastStop = soFar(End.UNREAD);
            }
        }
    }

    private void add(ByteBuffer piece) {
        BodyHash all = hash();
        all.update(piece);
        length = all.length();
    }

    private ReceivedBody soFar(End state) {
        return new ReceivedBody(length, declared, state, hash().soFar());
    }

    private BodyHash hash() {
        if (hash == null) {
            hash = new BodyHash(BodyHash.salt(secret));
        }
        return hash;
    }

    private void close(End state) {
        synchronized (this) {
            if (end == null) {
                end = state;
            }
        }
        closed.complete(null);
    }
}
