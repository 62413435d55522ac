package dev.sporf.jmh;

import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Each figure takes turns with its baseline on one thread, and both are timed. A shared machine's speed can halve from
 * one second to the next, which spoils a ratio between two separate runs but not this one.
 */
public class Turns {
    @Benchmark
    public void merkleSigning(Signing signing, Baselines alone, Totals totals, Blackhole sink) throws Exception {
        totals.ours(1, Workload.BATCH, signing::merkle);
        totals.baseline(32, 1, () -> sink.consume(alone.signEach()));
    }

    @Benchmark
    public void splicedSigning(Signing signing, Baselines alone, Totals totals, Blackhole sink) throws Exception {
        totals.ours(1, Workload.BATCH, signing::spliced);
        totals.baseline(32, 1, () -> sink.consume(alone.signEach()));
    }

    @Benchmark
    public void hashingFloor(Baselines alone, Totals totals, Blackhole sink) throws Exception {
        totals.ours(Workload.BATCH, 1, alone::hashingFloor);
        totals.baseline(32, 1, () -> sink.consume(alone.signEach()));
    }

    @Benchmark
    public void merkleVerifying(Verifying.MerkleBatches batches, Baselines alone, Totals totals) throws Exception {
        totals.ours(1, Verifying.MESSAGES, batches::verify);
        totals.baseline(1024, 1, alone::verifyEach);
    }

    @Benchmark
    public void splicedVerifying(Verifying.SplicedBatches batches, Baselines alone, Totals totals) throws Exception {
        totals.ours(1, Verifying.MESSAGES, batches::verify);
        totals.baseline(1024, 1, alone::verifyEach);
    }

    @Benchmark
    public void slowKey(SlowSigning queues, Totals totals) throws Exception {
        totals.ours(1, SlowSigning.MESSAGES, queues::remote);
        totals.baseline(1, SlowSigning.MESSAGES, queues::local);
    }

    interface Work {
        void run() throws Exception;
    }

    /** JMH adds these up over the measured iterations. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Totals {
        public long oursNanos;
        public long oursMessages;
        public long baselineNanos;
        public long baselineMessages;

        void ours(int times, long messagesEach, Work work) throws Exception {
            oursNanos += time(times, work);
            oursMessages += times * messagesEach;
        }

        void baseline(int times, long messagesEach, Work work) throws Exception {
            baselineNanos += time(times, work);
            baselineMessages += times * messagesEach;
        }

        private static long time(int times, Work work) throws Exception {
            long start = System.nanoTime();
            for (int i = 0; i < times; i++) {
                work.run();
            }
            return System.nanoTime() - start;
        }
    }
}
