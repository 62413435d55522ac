package dev.sporf.jmh.queues;

import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.VerifyQueue;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Fills a lazy queue with a small and a large backlog of spliced messages, and forces each. */
@State(Scope.Thread)
public class LazyBacklogs {
    /** Small batches, so that the graph of heads is a large part of the work. */
    private static final int BATCH = 50;

    private static final int SMALL = 100_000;
    private static final int LARGE = 1_000_000;

    private final Workload workload = new Workload();
    private final List<byte[][]> batches;

    public LazyBacklogs() {
        try (SignQueue signer = workload.manualSigner(Scheme.SPLICED)) {
            batches = Stream.generate(() -> workload.sign(signer, BATCH))
                    .limit(LARGE / BATCH)
                    .toList();
        }
    }

    @Benchmark
    public void turns() throws Exception {
        fillAndForce("Backlog of 100,000", SMALL);
        fillAndForce("Backlog of 1,000,000", LARGE);
        fillAndForce("Backlog of 100,000", SMALL);
    }

    private void fillAndForce(String name, int messages) throws Exception {
        long before = liveBytes();
        try (VerifyQueue queue =
                workload.manualVerifier().lazy().maxBytes(Long.MAX_VALUE).build()) {
            Stopwatch.time(name, messages, () -> {
                for (byte[][] signatures : batches.subList(0, messages / BATCH)) {
                    for (int i = 0; i < BATCH; i++) {
                        queue.submit(workload.messages[i], signatures[i]);
                    }
                }
            });
            Stopwatch.add(name + ", bytes", (double) (liveBytes() - before), messages);
            Stopwatch.time(name, 0, () -> queue.forceAll().join());
            if (queue.stats().verified() != messages) {
                throw new IllegalStateException("not the work that was meant: " + queue.stats());
            }
        }
    }

    private static long liveBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
