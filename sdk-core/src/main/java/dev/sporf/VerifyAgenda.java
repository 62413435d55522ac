package dev.sporf;

import java.util.Deque;
import java.util.LinkedList;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link VerifyQueue} has been asked to do, and so which seal gets the next public-key operation:
 * a forced message's if there is one, otherwise the oldest if anything {@linkplain #wantsOldest wants it}.
 * It orders the work, and has no say in any verdict.
 *
 * <p>The queue's lock guards it. Each method allocates before it changes anything, and {@link
 * #forgetAllForced}, which follows a fault, allocates nothing.
 */
@SuppressWarnings("JdkObsolete") // A LinkedList keeps its members when memory runs out.
final class VerifyAgenda {
    /** A wish to hear when every seal up to a serial is settled, and its messages are answered. */
    private record Sweep(long serial, CompletableFuture<Void> done) {}

    private final SpliceGraph graph;
    private final HeldMessages held;
    private final boolean worksUnasked;
    private final int capacity;
    private final long maxBytes;

    private final Deque<Unverified> forced = new LinkedList<>();
    private final Deque<Sweep> sweeps = new LinkedList<>();
    private boolean closed;

    VerifyAgenda(SpliceGraph graph, HeldMessages held, boolean worksUnasked, int capacity, long maxBytes) {
        this.graph = graph;
        this.held = held;
        this.worksUnasked = worksUnasked;
        this.capacity = capacity;
        this.maxBytes = maxBytes;
    }

    boolean isEmpty() {
        return !graph.hasDecided() && !hasRequests();
    }

    /** Whether messages wait for their answers, and nobody waits for the queue. */
    boolean hasOnlyAnswers() {
        return graph.hasDecided() && !hasRequests() && !isOverfull();
    }

    private boolean hasRequests() {
        return !forced.isEmpty() || !sweeps.isEmpty() || wantsOldest();
    }

    /** An overfull queue first answers what is decided, since that may make the room. */
    boolean wantsOldest() {
        Seal oldest = graph.oldest();
        Sweep sweep = sweeps.peek();
        return oldest != null
                && (closed
                        || worksUnasked
                        || (sweep != null && oldest.serial <= sweep.serial)
                        || (isOverfull() && !graph.hasDecided()));
    }

    boolean isOverfull() {
        return held.size() > capacity || held.bytes() + graph.bytes() > maxBytes;
    }

    /** Asks for every seal to be settled. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    /** Returns whether that is new work. */
    boolean force(Unverified message) {
        if (message.forced || message.awaited() == null) {
            return false;
        }
        forced.add(message);
        message.forced = true;
        return true;
    }

    @Nullable
    Unverified takeForced() {
        return forced.poll();
    }

    /** Drops the first forced messages for as long as they need no operation of their own. */
    void forgetSettledForced() {
        while (!forced.isEmpty() && forced.element().awaited() == null) {
            forced.remove();
        }
    }

    void forgetAllForced() {
        forced.clear();
    }

    /** Asks for the answers that are decided and, if {@code all}, for those of every other message so far. */
    void addSweep(boolean all, CompletableFuture<Void> done) {
        sweeps.add(new Sweep(all ? graph.latestSerial() : 0, done));
    }

    int sweeps() {
        return sweeps.size();
    }

    /** The serial up to which every seal is settled. */
    long settledSerial() {
        Seal oldest = graph.oldest();
        return oldest == null ? Long.MAX_VALUE : oldest.serial - 1;
    }

    /** Takes the oldest sweep, of which there must be one, unless it waits for a later seal. */
    @Nullable
    CompletableFuture<Void> takeSweep(long answeredSerial) {
        return sweeps.element().serial <= answeredSerial ? sweeps.remove().done : null;
    }
}
