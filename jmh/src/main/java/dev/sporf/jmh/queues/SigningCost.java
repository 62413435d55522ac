package dev.sporf.jmh.queues;

import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Signing on one thread, from a message's bytes to its encoded signature. Trees roll over as usual. */
@State(Scope.Thread)
public class SigningCost {
    private static final int BATCHES_A_TURN = 4;

    private final Workload workload = new Workload();
    private final Baselines baselines = Baselines.of(Arrays.copyOf(workload.messages, 128));
    private final List<Signer> signers = List.of(
            new Signer("Merkle signing", Scheme.MERKLE, Workload.BATCH),
            new Signer("Spliced signing", Scheme.SPLICED, Workload.BATCH),
            new Signer("Merkle signing in 1,024s", Scheme.MERKLE, Workload.ALIGNED_BATCH),
            new Signer("Spliced signing in 1,024s", Scheme.SPLICED, Workload.ALIGNED_BATCH));

    @Benchmark
    public void turns() throws Exception {
        for (Signer signer : signers) {
            signer.turn();
        }
        baselines.timeSigning();
        baselines.timeFloor(4 * Workload.BATCH);
    }

    /** Fails the run unless a sample of each last batch verifies, and so does each baseline's. */
    @TearDown(Level.Trial)
    public void checkSample() throws Exception {
        for (Signer signer : signers) {
            for (int i = 0; i < Workload.BATCH; i += 31) {
                workload.check(i, signer.latest[i]);
            }
        }
        baselines.timeVerifying();
    }

    private final class Signer {
        private final String name;
        private final int batch;
        private final SignQueue queue;
        private byte[][] latest = {};

        Signer(String name, Scheme scheme, int batch) {
            this.name = name;
            this.batch = batch;
            queue = workload.manualSigner(scheme);
        }

        void turn() throws Exception {
            for (int i = 0; i < BATCHES_A_TURN; i++) {
                Stopwatch.time(name, batch, () -> latest = workload.sign(queue, batch));
                long bytes = 0;
                for (byte[] signature : latest) {
                    bytes += signature.length;
                }
                Stopwatch.add(name + ", bytes", (double) bytes, batch);
            }
        }
    }
}
