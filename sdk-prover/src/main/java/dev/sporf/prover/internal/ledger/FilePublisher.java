package dev.sporf.prover.internal.ledger;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.prover.internal.files.FileTree;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Publisher}'s work for static files: each leaf once, quoted or not, and a {@link FileNotice} when there is
 * news or a second has passed. The epoch loop calls {@link #quoted}, and the publisher's thread the rest.
 */
final class FilePublisher {
    /**
     * How long after its quote an epoch stays in the store. An idle node makes the next in half that time. A stopped
     * one must not be answered for with an epoch that clients find stale, since only "unknown" makes them refresh.
     */
    private static final Duration FRESH = Duration.ofSeconds(20);

    private static final long RENEWAL = Duration.ofSeconds(1).toNanos();

    private record Quoted(FileTree tree, Epoch epoch, long made) {
        int size() {
            return ((Statement.Web) epoch.statement()).files().size();
        }
    }

    private final SharedStore store;
    private final String run;
    private volatile @Nullable Quoted latest;

    private @Nullable Quoted announced;
    private long announcedAt;
    private int treeNumber;
    private int leavesSent;

    FilePublisher(SharedStore store, String run) {
        this.store = store;
        this.run = run;
    }

    void quoted(FileTree tree, Epoch epoch) {
        latest = new Quoted(tree, epoch, System.nanoTime());
    }

    void startOver() {
        leavesSent = 0;
    }

    void catchUp() throws IOException {
        Quoted quoted = latest;
        if (quoted == null) {
            return;
        }
        long now = System.nanoTime();
        int leaves = quoted.tree.size();
        Duration left = FRESH.minusNanos(now - quoted.made);
        if (left.toMillis() <= 0 || !isDue(quoted, leaves, now)) {
            return;
        }
        if (announced == null || announced.tree != quoted.tree) {
            treeNumber++;
            leavesSent = 0;
        }
        sendLeaves(quoted.tree, leaves);
        store.put(Map.of(StoreKeys.files(run), new FileNotice(treeNumber, leaves, quoted.epoch).toBytes()), left);
        Roster.join(store, run);
        announced = quoted;
        announcedAt = now;
    }

    private boolean isDue(Quoted quoted, int leaves, long now) {
        if (announced == null) {
            return leaves > 0;
        }
        return announced.tree != quoted.tree
                || announced.size() != quoted.size()
                || leavesSent != leaves
                || now - announcedAt >= RENEWAL;
    }

    /** Appends the new leaves, and sends them all if the store turns out to lack the old. */
    private void sendLeaves(FileTree tree, int leaves) throws IOException {
        String key = StoreKeys.leaves(run, treeNumber);
        if (leavesSent == 0
                || store.append(key, tree.leaves(leavesSent, leaves), FRESH) != (long) leaves * Bytes.HASH_LENGTH) {
            store.put(Map.of(key, tree.leaves(0, leaves)), FRESH);
        }
        leavesSent = leaves;
    }
}
