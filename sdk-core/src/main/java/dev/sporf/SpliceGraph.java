package dev.sporf;

import dev.sporf.Seal.State;
import dev.sporf.internal.hash.BytesKey;
import dev.sporf.internal.hash.CachingNodeHasher;
import dev.sporf.internal.hash.NodeHasher;
import dev.sporf.internal.hash.PathCache;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Which undecided messages depend on which heads, and which heads vouch for which.
 *
 * <p>A message waits on a {@link Seal}; a seal belongs to a head; an edge joins a head to an earlier
 * one that it splices. Everything here comes from unverified input, so it is arranged to earn
 * nothing. A node is a whole head, root included, so a forgery cannot take a genuine head's place.
 * An edge is added only once its proof holds, which makes it true whoever sent it. Edges lead to
 * smaller trees, so there is no cycle. Trust enters only through {@link #record}, and flows only
 * from newer heads to older.
 *
 * <p>A head stays while it has an unchecked seal or is the target of an edge, and only a head with
 * a seal has edges of its own. So the graph is empty whenever no message waits. It does no
 * public-key operation and calls no user code. Not thread-safe.
 */
final class SpliceGraph {
    // Estimates, on the high side, of what each part takes besides its arrays.
    private static final int HEAD_BYTES = 448;
    private static final int SEAL_BYTES = 320;
    private static final int EDGE_BYTES = 176;
    private static final int REFUSAL_BYTES = 4096; // An exception with its stack trace.

    private final Context context;
    private final NodeHasher hasher = new CachingNodeHasher();
    private final PathCache paths = new PathCache(hasher, new NodeHasher());
    private final Map<BytesKey, Head> heads = new HashMap<>();

    /** In order of arrival. */
    private final Map<BytesKey, Seal> unchecked = new LinkedHashMap<>();

    // What is known of the recent past, for latecomers. Apart, so that forgeries displace only forgeries.
    private final RecentSet goodSeals = new RecentSet();
    private final RecentSet badSeals = new RecentSet();
    private final RecentSet vouchedHeads = new RecentSet();

    private List<Unverified> decided = new ArrayList<>();
    private @Nullable Arrival lastArrival;
    private long serial;
    private long bytes;

    /** The seals and refusals that only {@code decided} keeps alive. */
    private long decidedBytes;

    SpliceGraph(Context context) {
        this.context = context;
    }

    /** Follows a message's path from its leaf, and files it under the head that it reaches. */
    void add(Unverified message, ParsedSignature signature, byte[] leaf) {
        byte[] root = signature.root(paths, leaf);
        Arrival arrival = lastArrival;
        if (arrival == null || !arrival.covers(signature, root)) {
            arrival = admit(signature, root);
            lastArrival = arrival;
        }
        message.seal = arrival.seal;
        message.spliceHolds = arrival.spliceHolds;
        if (arrival.seal.state == State.UNCHECKED) {
            arrival.seal.add(message);
        } else {
            decided.add(message);
        }
    }

    /** Takes a message whose signature could not be read. */
    void addRefused(Unverified message, VerificationException refusal) {
        message.refusal = refusal;
        decidedBytes += REFUSAL_BYTES;
        decided.add(message);
    }

    private Arrival admit(ParsedSignature signature, byte[] root) {
        Seal seal = seal(signature, root);
        if (seal.state != State.UNCHECKED) {
            decidedBytes += weight(seal);
        }
        boolean spliceHolds = signature.spliceHolds(hasher, root);
        if (spliceHolds && signature.spliceSize > 0 && seal.state != State.FORGED) {
            Head older = head(new BytesKey(signature.splicedHead(context)));
            if (seal.state == State.AUTHENTIC) {
                vouchFor(List.of(older), new ArrayList<>());
            } else if (head(seal.head).older.add(older)) {
                older.newer.add(head(seal.head));
                bytes += EDGE_BYTES;
            }
        }
        return new Arrival(new BatchClaim(signature, root), seal, spliceHolds);
    }

    private Seal seal(ParsedSignature signature, byte[] root) {
        BytesKey head = new BytesKey(signature.head(context, root));
        Seal seal = new Seal(head, signature.headSignature(), signature.keyId(), ++serial);
        Seal known = unchecked.get(seal.id);
        if (known != null) {
            return known;
        }
        if (badSeals.contains(seal.id)) {
            seal.state = State.FORGED;
        } else if (goodSeals.contains(seal.id) || vouchedHeads.contains(head)) {
            seal.state = State.AUTHENTIC;
        } else {
            unchecked.put(seal.id, seal);
            head(head).seals.add(seal);
            bytes += weight(seal);
        }
        return seal;
    }

    private Head head(BytesKey id) {
        Head head = heads.get(id);
        if (head == null) {
            head = new Head(id);
            heads.put(id, head);
            bytes += HEAD_BYTES + id.array().length;
        }
        return head;
    }

    /** Takes the result of a seal's public-key operation, and decides all that follows from it. */
    void record(Seal seal, boolean good) {
        if (seal.state != State.UNCHECKED) {
            return; // A message that arrived during the operation vouched for it.
        }
        (good ? goodSeals : badSeals).add(seal.id);
        Head head = head(seal.head);
        List<Seal> settled = new ArrayList<>(List.of(seal));
        settle(head, seal, good ? State.AUTHENTIC : State.FORGED);
        vouchFor(good ? cutEdges(head) : List.of(), settled);
        prune(head);
    }

    /** Accepts these heads and all that they splice. Then decides their seals and {@code settled}, oldest first. */
    private void vouchFor(List<Head> vouched, List<Seal> settled) {
        Deque<Head> remaining = new ArrayDeque<>(vouched);
        for (Head head = remaining.poll(); head != null; head = remaining.poll()) {
            vouchedHeads.add(head.id);
            for (Seal seal : List.copyOf(head.seals)) {
                settle(head, seal, State.AUTHENTIC);
                settled.add(seal);
            }
            remaining.addAll(cutEdges(head));
            prune(head);
        }
        settled.sort(Comparator.comparingLong(seal -> seal.serial));
        for (Seal seal : settled) {
            for (Unverified message = seal.firstWaiting(); message != null; message = seal.firstWaiting()) {
                seal.remove(message);
                decided.add(message);
            }
        }
    }

    /** Rejects one waiting message, and learns nothing about its seal: the key may yet be trusted. */
    void refuse(Unverified message, VerificationException refusal) {
        Seal seal = message.awaited();
        if (seal == null) {
            return;
        }
        seal.remove(message);
        addRefused(message, refusal);
        if (seal.firstWaiting() == null) {
            Head head = head(seal.head);
            settle(head, seal, State.ABANDONED);
            prune(head);
        }
    }

    private void settle(Head head, Seal seal, State state) {
        seal.state = state;
        head.seals.remove(seal);
        unchecked.remove(seal.id);
        bytes -= weight(seal);
        decidedBytes += weight(seal);
    }

    /** Removes a head's edges to older heads, and returns those. */
    private List<Head> cutEdges(Head head) {
        List<Head> older = List.copyOf(head.older);
        head.older.clear();
        older.forEach(target -> target.newer.remove(head));
        bytes -= (long) EDGE_BYTES * older.size();
        return older;
    }

    /** Drops what a head no longer needs. It recurses once at most: a head with no seal has no edges. */
    private void prune(Head head) {
        if (head.seals.isEmpty()) {
            cutEdges(head).forEach(this::prune);
            if (head.newer.isEmpty() && heads.remove(head.id, head)) {
                bytes -= HEAD_BYTES + head.id.array().length;
            }
        }
    }

    private static int weight(Seal seal) {
        return SEAL_BYTES + seal.id.array().length + seal.head.array().length;
    }

    /** Forgets everything, since a fault may have left a change half made. It allocates nothing. */
    void clear() {
        heads.clear();
        unchecked.clear();
        goodSeals.clear();
        badSeals.clear();
        vouchedHeads.clear();
        decided.clear();
        lastArrival = null;
        bytes = 0;
        decidedBytes = 0;
    }

    boolean hasDecided() {
        return !decided.isEmpty();
    }

    /** Hands over the messages that need no more public-key operations. */
    List<Unverified> takeDecided() {
        List<Unverified> taken = decided;
        decided = new ArrayList<>();
        decidedBytes = 0;
        return taken;
    }

    /** The unchecked seal that arrived first. */
    @Nullable
    Seal oldest() {
        return unchecked.isEmpty() ? null : unchecked.values().iterator().next();
    }

    /** No seal that has arrived so far has a greater serial than this. */
    long latestSerial() {
        return serial;
    }

    /** The estimated memory of heads, seals, edges and refusals. */
    long bytes() {
        return bytes + decidedBytes;
    }

    /**
     * A depth-first search for the newest head that vouches for a seal. It keeps its path, so after
     * a forgery it resumes where it was, and each head is visited once. It ignores seals that
     * arrive after it began, or a stream of forgeries could keep it going for ever.
     */
    final class Search {
        private final Seal target;
        private final long horizon = serial;
        private final Deque<Head> path = new ArrayDeque<>();

        Search(Seal target) {
            this.target = target;
            if (target.state == State.UNCHECKED) {
                path.push(head(target.head));
            }
        }

        /** The seal to check and {@link #record} next, or null once the target is decided. */
        @Nullable
        Seal next() {
            while (target.state == State.UNCHECKED) {
                Head top = Objects.requireNonNull(path.peek());
                Head voucher = newestVoucher(top);
                if (voucher != null) {
                    path.push(voucher);
                } else if (path.size() == 1) {
                    return target;
                } else if (isCandidate(top)) {
                    return top.firstSeal();
                } else {
                    path.pop();
                }
            }
            return null;
        }

        private @Nullable Head newestVoucher(Head head) {
            for (Head newer : head.newer) {
                if (isCandidate(newer)) {
                    return newer;
                }
            }
            return null;
        }

        private boolean isCandidate(Head head) {
            return !head.seals.isEmpty() && head.firstSeal().serial <= horizon;
        }
    }

    private static final class Head {
        private static final Comparator<Head> LARGEST_FIRST = (a, b) -> b.id.compareTo(a.id);

        /** The bytes that are signed. */
        final BytesKey id;

        final Set<Seal> seals = new LinkedHashSet<>(2);
        final Set<Head> older = new LinkedHashSet<>(2);
        final NavigableSet<Head> newer = new TreeSet<>(LARGEST_FIRST);

        Head(BytesKey id) {
            this.id = id;
        }

        Seal firstSeal() {
            return seals.iterator().next();
        }
    }

    /** Where the previous message went. The next usually shares its head and splice, and skips the look-ups. */
    private record Arrival(BatchClaim claim, Seal seal, boolean spliceHolds) {
        boolean covers(ParsedSignature signature, byte[] root) {
            return seal.state != State.ABANDONED && claim.isMadeBy(signature, root);
        }
    }
}
