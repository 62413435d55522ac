package dev.sporf.internal.hash;

import static dev.sporf.internal.hash.Sha256.BYTES;

import java.util.Arrays;

/**
 * Follows inclusion proofs, and stops where one joins the previous one, which for consecutive leaves takes one hash on
 * average. It reuses a node only if both children are the same, and stops only if the node, the remaining turns and
 * every remaining byte of the path are. So the root is always the one that {@link ProofWalk#climb} gives.
 * Not thread-safe.
 */
public final class PathCache {
    private static final int MAX_STEPS = Integer.numberOfTrailingZeros(FlatTree.MAX_SIZE);

    private final NodeHasher forAnyOrder;

    /** For the leaf after the previous one. No other path needs the nodes that it finds, so none is worth remembering. */
    private final NodeHasher forTheNext;

    private int lastIndex;

    // The previous walk: the node before each step and the root, each step's sibling, and its turns.
    private final byte[] nodes = new byte[(MAX_STEPS + 1) * BYTES];
    private final byte[] siblings = new byte[MAX_STEPS * BYTES];
    private long lastTurns;

    /** Creates a cache that has seen no path. */
    public PathCache(NodeHasher hasher) {
        this(hasher, hasher);
    }

    /** For a first hasher that remembers its nodes, and a second that does not. */
    public PathCache(NodeHasher forAnyOrder, NodeHasher forTheNext) {
        this.forAnyOrder = forAnyOrder;
        this.forTheNext = forTheNext;
    }

    /** As {@link ProofWalk#climb}, for a size up to {@link FlatTree#MAX_SIZE}. */
    public void climb(int size, int index, byte[] node, byte[] path, int at) {
        int length = ProofWalk.inclusionLength(size, index);
        // A set bit is a sibling on the left. One more bit marks the end, so equal turns are equally many.
        long turns = (index | -1L << ProofWalk.fork(size, index)) & ((2L << length) - 1);
        NodeHasher hasher = index == lastIndex + 1 ? forTheNext : forAnyOrder;
        lastIndex = index;
        long known = lastTurns;
        lastTurns = 0;
        int end = length * BYTES;
        for (int step = 0, done = 0; ; step++, done += BYTES) {
            if (turns >>> step == known >>> step
                    && Sha256.equal(node, 0, nodes, done)
                    && Arrays.equals(path, at + done, at + end, siblings, done, end)) {
                break;
            }
            // Where two paths meet, each one's node is the other's sibling.
            boolean meets = step < length
                    && (turns ^ known) >>> step == 1
                    && Sha256.equal(node, 0, siblings, done)
                    && Sha256.equal(path, at + done, nodes, done);
            Sha256.copy(node, 0, nodes, done);
            if (step == length) {
                break;
            }
            Sha256.copy(path, at + done, siblings, done);
            if (meets) {
                Sha256.copy(nodes, done + BYTES, node, 0);
            } else if ((turns >>> step & 1) == 1) {
                hasher.parent(siblings, done, node, 0, node, 0);
            } else {
                hasher.parent(node, 0, siblings, done, node, 0);
            }
        }
        lastTurns = turns;
        Sha256.copy(nodes, end, node, 0);
    }
}
