package dev.sporf.jmh.wave;

import dev.sporf.Scheme;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.List;

/**
 * Replays a synthetic chat {@link Trace} at rising load under the three schemes, after the Google Wave evaluation of
 * the paper on spliced signatures. {@link Replay} is the verifier, and {@link Curve} searches for its limits.
 *
 * <ul>
 *   <li>Messages have 100 bytes. An author's pauses follow the paper's Table 5, and those beyond it are taken as 20 to
 *       60 s. A reader is present and away in turn, for 10 to 30 s each, and a login forces the backlog.
 *   <li>Each of 65 real queues signs what it has every 5 ms, with 16 messages for other servers, and splices by
 *       conversation. So a faster verifier meets fuller batches at its limit, and the ratios depend on the processor.
 *   <li>Latency runs from a message's arrival, or its reader's login if that is later, to the verdict. The first 3 s of
 *       a replay are left out. Signing and garbage collection are not charged.
 *   <li>The verifier is overloaded if it falls 2 s behind, or its delay still grows by 50 ms a second at the end.
 * </ul>
 *
 * <p>Past the load at which public-key operations limit every scheme, a spliced verifier falls behind until its chains
 * are long, and then needs ever fewer operations. So it holds far more load at 1 s than at 100 ms, and short replays
 * understate it. Each load is replayed once, so neighbouring loads can disagree.
 */
public final class Wave implements BenchmarkSuite {
    private static final long SEED = 1;
    private static final int LEAST_SECONDS = 6;

    private final SteadyClock clock = new SteadyClock();

    @Override
    public List<Figure> run(boolean quick) {
        System.err.println("Scheme | Messages/s | p50 ms | p90 ms | p99 ms | Public-key operations/s | Busy");
        int seconds = quick ? LEAST_SECONDS : 9;
        // Unrecorded, for the compiler: the first takes every path, and the second has the idle one too.
        var unused = replay(Scheme.SPLICED, 10_000, LEAST_SECONDS);
        unused = replay(Scheme.MERKLE, 1_000, LEAST_SECONDS);
        Report report = new Report(
                measure(Scheme.SIMPLE, LEAST_SECONDS),
                measure(Scheme.MERKLE, seconds),
                measure(Scheme.SPLICED, seconds));
        List<Figure> figures = new ArrayList<>(report.figures());
        figures.add(Figure.of("Checking a simple signature", "µs", clock.checkMicros()));
        return figures;
    }

    private Curve measure(Scheme scheme, int seconds) {
        return Curve.measure(scheme, load -> {
            Outcome outcome = replay(scheme, load, seconds);
            System.err.println(scheme + " | " + Report.cells(outcome));
            return outcome;
        });
    }

    private Outcome replay(Scheme scheme, int load, int seconds) {
        return new Replay(scheme, SEED, load, seconds).run(queue -> clock.nanos());
    }
}
