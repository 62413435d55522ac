package dev.sporf.jmh.queues;

import dev.sporf.RemoteKey;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Merkle queues with default settings and a thread of their own. */
@State(Scope.Thread)
public class ThreadedQueues {
    /** Several times a queue's capacity, so that the queue cannot hide a slow key by buffering. */
    private static final int BATCHES = 256;

    private static final int MESSAGES = BATCHES * Workload.BATCH;
    private static final long CALL_MILLIS = 10;
    private static final long IDLE_NANOS = 1_000_000;

    private final Workload workload = new Workload();
    private final SignQueue manual = workload.manualSigner(Scheme.MERKLE);
    private final SignQueue local = Workload.signer(workload.key, Scheme.MERKLE).build();
    private final SignQueue remote =
            Workload.signer(slow(workload.key), Scheme.MERKLE).build();
    private final ExecutorService submitters = Executors.newFixedThreadPool(2);

    @Benchmark
    public void turns() throws Exception {
        Stopwatch.time("Manual, one thread", MESSAGES, () -> {
            for (int i = 0; i < BATCHES; i++) {
                var unused = workload.sign(manual, Workload.BATCH);
            }
        });
        Stopwatch.time("Background, two threads", MESSAGES, this::floodFromTwoThreads);
        Stopwatch.time("Background, one thread", MESSAGES, () -> workload.flood(local, BATCHES));
        Stopwatch.time("Background, 10 ms key", MESSAGES, () -> workload.flood(remote, BATCHES));
        timeAlone(
                "One signature after a pause",
                () -> workload.key.sign(workload.messages[0]).join());
        timeAlone(
                "One signature on another thread",
                () -> submitters
                        .submit(() -> workload.key.sign(workload.messages[0]).join())
                        .get());
        workload.check(
                0,
                timeAlone(
                        "A lone message",
                        () -> local.submit(workload.messages[0]).join()));
    }

    @TearDown(Level.Trial)
    public void close() {
        submitters.shutdown();
        local.close();
        remote.close();
    }

    private void floodFromTwoThreads() throws Exception {
        Callable<Boolean> half = () -> {
            workload.flood(local, BATCHES / 2);
            return true;
        };
        for (Future<Boolean> done : submitters.invokeAll(List.of(half, half))) {
            done.get();
        }
    }

    /** Records the median time of calls that are far enough apart for every thread to fall asleep. */
    private static byte[] timeAlone(String name, Callable<byte[]> sign) throws Exception {
        long[] nanos = new long[51];
        byte[] signature = {};
        for (int i = 0; i < nanos.length; i++) {
            LockSupport.parkNanos(IDLE_NANOS);
            long start = System.nanoTime();
            signature = sign.call();
            nanos[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        Stopwatch.add(name, nanos[nanos.length / 2] / 1e3, 1);
        return signature;
    }

    private static SigningKey slow(SigningKey key) {
        return RemoteKey.builder(key.verifyingKey(), data -> {
                    Thread.sleep(CALL_MILLIS);
                    return key.sign(data);
                })
                .build();
    }
}
