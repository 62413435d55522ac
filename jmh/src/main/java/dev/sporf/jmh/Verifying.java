package dev.sporf.jmh;

import dev.sporf.KeyRing;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerifyQueue;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Verifying whole batches on one thread, each before the next arrives, so that every batch pays for
 * a public-key operation. Each pass has a new queue, which has seen none of the heads.
 */
public final class Verifying {
    /** A whole history tree, so that paths and splices have every length that they have in use. */
    private static final int BATCHES = 64;

    static final int MESSAGES = BATCHES * Workload.BATCH;

    private Verifying() {}

    @State(Scope.Thread)
    public static class MerkleBatches extends Batches {
        public MerkleBatches() {
            super(Scheme.MERKLE);
        }
    }

    @State(Scope.Thread)
    public static class SplicedBatches extends Batches {
        public SplicedBatches() {
            super(Scheme.SPLICED);
        }
    }

    abstract static class Batches {
        private final Workload workload = new Workload();
        private final KeyRing keys;
        private final List<byte[][]> batches;

        Batches(Scheme scheme) {
            SigningKey key = SigningKey.generate();
            keys = KeyRing.of(key.verifyingKey());
            try (SignQueue signer = SignQueue.builder(key, Workload.CONTEXT)
                    .scheme(scheme)
                    .manual()
                    .build()) {
                batches = Stream.generate(() -> workload.sign(signer))
                        .limit(BATCHES)
                        .toList();
            }
        }

        void verify() {
            try (VerifyQueue queue =
                    VerifyQueue.builder(keys, Workload.CONTEXT).manual().build()) {
                for (byte[][] signatures : batches) {
                    for (int i = 0; i < Workload.BATCH; i++) {
                        queue.submit(workload.messages[i], signatures[i]);
                    }
                    queue.process();
                }
                VerifyQueue.Stats stats = queue.stats();
                if (stats.verified() != MESSAGES || stats.publicKeyOperations() != BATCHES) {
                    throw new IllegalStateException("not the work that was meant: " + stats);
                }
            }
        }
    }
}
