package dev.sporf.jmh.queues;

import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.VerifyQueue;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Verifying on one thread, but for the turn in the background. Each pass has a new queue, which has seen none of the heads. */
@State(Scope.Thread)
public class Verifying {
    /** A whole history tree, so that paths and splices have every length that they have in use. */
    private static final int BATCHES = 64;

    private static final int MESSAGES = BATCHES * Workload.BATCH;
    private static final int BACKLOG_TREES = 16;

    private final Workload workload = new Workload();
    private final Baselines baselines = Baselines.of(Arrays.copyOf(workload.messages, 64));
    private final List<byte[][]> merkle = tree(Scheme.MERKLE);
    private final List<byte[][]> spliced = tree(Scheme.SPLICED);

    /** The signature of one channel's message in each batch. */
    private final List<byte[]> backlog = Stream.generate(() -> tree(Scheme.SPLICED))
            .limit(BACKLOG_TREES)
            .flatMap(List::stream)
            .map(batch -> batch[Workload.BATCH / 3])
            .toList();

    @Benchmark
    public void turns() throws Exception {
        Stopwatch.time("Merkle verifying", MESSAGES, () -> verifyWhole(merkle));
        timeBaselines();
        Stopwatch.time("Spliced verifying", MESSAGES, () -> verifyWhole(spliced));
        timeBaselines();
        Stopwatch.time("Background verifying", MESSAGES, this::verifyInBackground);
        Stopwatch.time("Merkle, by a Verifier", MESSAGES / 4, () -> verifyEach(merkle.subList(0, BATCHES / 4)));
        Stopwatch.time(
                "Spliced, by a Verifier", MESSAGES / 4, () -> verifyEach(spliced.subList(BATCHES * 3 / 4, BATCHES)));
        Stopwatch.time("Backlog verifying", backlog.size(), this::verifyBacklog);
    }

    private void timeBaselines() throws Exception {
        baselines.timeVerifying();
        baselines.timeFloor(8 * Workload.BATCH);
    }

    private List<byte[][]> tree(Scheme scheme) {
        try (SignQueue signer = workload.manualSigner(scheme)) {
            return Stream.generate(() -> workload.sign(signer, Workload.BATCH))
                    .limit(BATCHES)
                    .toList();
        }
    }

    /** Each batch is verified before the next arrives, so that every one pays for a public-key operation. */
    private void verifyWhole(List<byte[][]> batches) {
        try (VerifyQueue queue = workload.manualVerifier().build()) {
            for (byte[][] signatures : batches) {
                for (int i = 0; i < Workload.BATCH; i++) {
                    queue.submit(workload.messages[i], signatures[i]);
                }
                queue.process();
            }
            Workload.expect(queue, MESSAGES, BATCHES);
        }
    }

    private void verifyInBackground() {
        try (VerifyQueue queue = workload.backgroundVerifier().build()) {
            for (byte[][] signatures : merkle) {
                for (int i = 0; i < Workload.BATCH; i++) {
                    queue.submit(workload.messages[i], signatures[i]);
                }
            }
            queue.process();
            Workload.expect(queue, MESSAGES, BATCHES);
        }
    }

    private void verifyEach(List<byte[][]> batches) throws VerificationException {
        Verifier verifier = workload.verifier();
        for (byte[][] signatures : batches) {
            for (int i = 0; i < Workload.BATCH; i++) {
                verifier.verify(workload.messages[i], signatures[i]);
            }
        }
    }

    private void verifyBacklog() {
        try (VerifyQueue queue = workload.manualVerifier().lazy().build()) {
            for (byte[] signature : backlog) {
                queue.submit(workload.messages[Workload.BATCH / 3], signature);
            }
            queue.forceAll().join();
            Workload.expect(queue, backlog.size(), BACKLOG_TREES);
        }
    }
}
