package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.GoodEpoch;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.SavedStream;
import dev.sporf.attest.internal.check.StreamSteps;
import dev.sporf.attest.internal.check.StreamSteps.State;
import dev.sporf.attest.internal.check.Withholding;
import dev.sporf.attest.internal.live.LiveVerifier.Exporter;
import dev.sporf.attest.internal.stream.Chunk;
import dev.sporf.attest.internal.stream.Frontier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A chunk on its way to the caller. Whoever holds it holds what its evidence needs, and the stream keeps none of that.
 *
 * @param place null unless the chunk has passed a stream's steps
 */
public record Piece(Chunk chunk, @Nullable Place place) {
    /** A chunk's place in its stream. {@code signed} is empty if it must wait until it is attested. */
    public record Place(Frontier before, State state, Mark mark, Optional<GoodEpoch> signed, StreamSteps steps) {
        /** The first proof that covers the chunk, which must be attested. */
        public Proof proof() {
            return mark.proof(new ArrayList<>());
        }

        /** The evidence of a run that follows {@code start} and ends with this chunk, which must be attested. */
        public byte[] evidence(Frontier start, byte[] chunks, Withholding withholding) throws Rejection {
            List<byte[]> later = new ArrayList<>();
            Proof proof = mark.proof(later);
            State covered = proof.covered();
            SavedStream run =
                    SavedStream.of(start, chunks, later, covered.tree().size(), covered.received());
            return proof.exporter().export(new byte[0], run, withholding);
        }
    }

    /** A follow-up that has passed. */
    public record Proof(State covered, GoodEpoch epoch, Exporter exporter) {}

    /**
     * A leaf in a list that only points forward, and only as far as the next proof. So a piece keeps the leaves between
     * itself and its proof, and those that no piece needs are garbage. It does not change once it is attested.
     */
    static final class Mark {
        private final byte[] leaf;
        private @Nullable Mark next;
        private @Nullable Proof proof;

        Mark(byte[] leaf) {
            this.leaf = leaf;
        }

        Mark append(byte[] nextLeaf) {
            Mark appended = new Mark(nextLeaf);
            next = proof == null ? appended : null;
            return appended;
        }

        void close(Proof covering) {
            proof = covering;
            next = null;
        }

        private Proof proof(List<byte[]> leavesOnTheWay) {
            Mark at = this;
            while (at.proof == null) {
                at = Objects.requireNonNull(at.next, "the chunk is not attested");
                leavesOnTheWay.add(at.leaf);
            }
            return at.proof;
        }
    }
}
