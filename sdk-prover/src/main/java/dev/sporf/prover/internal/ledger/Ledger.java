package dev.sporf.prover.internal.ledger;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.tree.MerkleTree;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This node's response leaves. A leaf joins the <i>open</i> draft; the epoch loop <i>seals</i> that draft and, once the
 * TPM has quoted its root, <i>retains</i> it. A sealed draft whose quote failed is offered again, while the open one
 * grows to its cap.
 *
 * <p>Thread-safe. One lock guards everything, and is never held while a tree is hashed or the TPM is asked.
 */
public final class Ledger {
    /** Leaves in one draft. At a second a quote, that is far more than a server answers. */
    public static final int MAX_WAITING = 1 << 18;

    /** What the epoch loop puts in its statement. */
    public record Sealed(long sequence, TreeHead responses) {}

    record Retained(Draft draft, QuotedBatch batch) {}

    private final ExpiringMap<Long, Retained> batches;
    private final Set<Position.Stream> openStreams = new HashSet<>();
    private final Map<Position.Stream, Position.Slot> endedStreams = new HashMap<>();
    private long streamsIssued;
    private Draft open = new Draft(1);
    private @Nullable Draft sealed;

    /** The epoch loop's own. */
    private @Nullable MerkleTree sealedTree;

    public Ledger(Duration lifetime, long budget, LongSupplier nanos) {
        this.batches = new ExpiringMap<>(
                lifetime, budget, nanos, gone -> gone.draft.streams.keySet().forEach(endedStreams::remove));
    }

    /** Returns {@link Position#DROPPED} if too many leaves are waiting. */
    public synchronized Position.Slot add(byte[] leaf, byte[] salt) {
        return open.size() < MAX_WAITING ? open.add(leaf, salt) : Position.DROPPED;
    }

    /** Reserves a position, which must be ended or abandoned. */
    public synchronized Position.Stream openStream() {
        Position.Stream stream = new Position.Stream(streamsIssued++);
        openStreams.add(stream);
        return stream;
    }

    /** Returns whether the leaf was kept. */
    public synchronized boolean endStream(Position.Stream stream, byte[] leaf, byte[] salt) {
        if (!openStreams.remove(stream) || open.size() == MAX_WAITING) {
            return false;
        }
        Position.Slot slot = open.add(leaf, salt);
        open.streams.put(stream, slot);
        endedStreams.put(stream, slot);
        return true;
    }

    public synchronized boolean isOpen(Position position) {
        return position instanceof Position.Stream stream && openStreams.contains(stream);
    }

    public synchronized void abandonStream(Position.Stream stream) {
        openStreams.remove(stream);
    }

    /** The draft that is next to be quoted. Only the epoch loop calls this and {@link #retain}. */
    public Sealed seal() {
        Draft draft;
        synchronized (this) {
            if (sealed == null) {
                sealed = open;
                open = new Draft(open.number + 1);
            }
            draft = sealed;
        }
        if (sealedTree == null) {
            sealedTree = draft.grow();
        }
        return new Sealed(draft.number, TreeHead.of(sealedTree));
    }

    /** Takes the epoch of the sealed draft, and returns whether more leaves are waiting. */
    public synchronized boolean retain(Epoch epoch) {
        QuotedBatch batch = new QuotedBatch(epoch, Objects.requireNonNull(sealedTree));
        batches.put(batch.number(), new Retained(Objects.requireNonNull(sealed), batch), batch.weight());
        sealed = null;
        sealedTree = null;
        return open.size() > 0;
    }

    public synchronized Answer lookUp(Position position, byte[] salt) {
        if (position instanceof Position.Stream stream) {
            Position.Slot slot = endedStreams.get(stream);
            if (slot != null) {
                return lookUp(slot, salt);
            }
            if (openStreams.contains(stream)) {
                return Unproved.NOT_YET;
            }
            return stream.number() < streamsIssued ? Unproved.EXPIRED : Unproved.UNKNOWN;
        }
        Position.Slot slot = (Position.Slot) position;
        Draft waiting = sealed != null && slot.batch() == sealed.number ? sealed : open;
        if (slot.batch() == waiting.number) {
            return waiting.issued(slot.index(), salt) ? Unproved.NOT_YET : Unproved.UNKNOWN;
        }
        Retained retained = batches.get(slot.batch());
        if (retained == null) {
            return slot.batch() < open.number ? Unproved.EXPIRED : Unproved.UNKNOWN;
        }
        return retained.draft.issued(slot.index(), salt) ? retained.batch.prove(slot.index()) : Unproved.UNKNOWN;
    }

    /** The retained batches with a higher number, oldest first. */
    synchronized List<Retained> retainedAfter(long number) {
        return batches.values().stream()
                .filter(retained -> retained.batch.number() > number)
                .toList();
    }
}
