package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.MALFORMED;
import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.memory.Hold;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The chunks that an {@link OpenStream} has read and its caller has not taken, and the bounds on how much of a client's
 * memory a server can fill with them. The stream's lock guards all but {@link #releaseMemory}.
 */
final class PieceQueue {
    private static final long USUAL_BYTES = 4 << 20;
    /** An answer can make the stream read past the usual limit, which must not add up while the caller reads nothing. */
    private static final long FAR_BYTES = 2 * USUAL_BYTES;
    /** What a queued chunk takes beside its bytes. */
    private static final int PIECE_BYTES = 400;

    private final Queue<Piece> pieces = new ArrayDeque<>();
    private final Hold memory = new Hold();
    private final long mostBytes;
    private long bytes;

    PieceQueue(long maxBodyBytes) {
        mostBytes = Math.max(maxBodyBytes, 16 * USUAL_BYTES);
    }

    boolean isEmpty() {
        return pieces.isEmpty();
    }

    Piece first() {
        return pieces.element();
    }

    void add(Piece piece) {
        pieces.add(piece);
        bytes += weight(piece);
    }

    Piece remove() {
        Piece piece = pieces.remove();
        bytes -= weight(piece);
        if (bytes < Hold.FREE_BYTES) {
            releaseMemory();
        }
        return piece;
    }

    /** Whether to read on though no proof needs it. */
    boolean wantsMore() {
        return bytes < USUAL_BYTES && (bytes < Hold.FREE_BYTES || Hold.isPlentiful());
    }

    /** Whether to ask for no more proofs until the caller catches up or needs one. */
    boolean isFarAhead() {
        return bytes >= FAR_BYTES;
    }

    /** Whether to read no more even for a proof's sake. */
    boolean isFull() {
        return bytes >= mostBytes;
    }

    /** Charges what is queued to the budget that all clients share, and returns whether that had room. */
    boolean reserveMemory() {
        return bytes < Hold.FREE_BYTES || memory.growTo(bytes);
    }

    void releaseMemory() {
        memory.close();
    }

    /** For a quote that covers frames which are still to be read. */
    void requireRoom() throws Rejection {
        Rejection.require(!isFull(), MALFORMED, "more than " + mostBytes + " bytes wait for one quote");
        Rejection.require(
                reserveMemory(), PROOF_UNAVAILABLE, "the chunks that wait for one quote have no room in half the heap");
    }

    private static int weight(Piece piece) {
        return PIECE_BYTES + piece.chunk().bytes().length;
    }
}
