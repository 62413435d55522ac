package dev.sporf.jmh.queues;

import dev.sporf.jmh.report.Figure;
import dev.sporf.jmh.report.Plot;
import dev.sporf.jmh.report.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Each figure takes short turns with its baselines in one JVM. A shared machine's speed can halve from
 * one second to the next, which spoils a ratio between two separate runs but not these.
 */
public final class QueueSuite implements Suite {
    private static final List<String> LIBRARIES = List.of("BouncyCastle", "Tink", "Corretto");

    private final List<Figure> ratios = new ArrayList<>();
    private final List<Figure> times = new ArrayList<>();

    @Override
    public List<Figure> run(boolean quick) throws RunnerException {
        int forks = quick ? 1 : 3;
        signing(Rounds.run(Signing.class, forks, 10, 5, "512m"));
        verifying(Rounds.run(Verifying.class, forks, 7, 5, "512m"));
        threads(Rounds.run(Threads.class, 1, 2, quick ? 3 : 7, "512m"));
        backlogs(Rounds.run(Backlogs.class, 1, 1, quick ? 1 : 3, "2500m"));
        ratios.addAll(times);
        return ratios;
    }

    @Override
    public void illustrate(List<Figure> figures, Path folder) throws IOException {
        for (String work : List.of("signing", "verifying")) {
            List<Figure> bars =
                    times.stream().filter(time -> time.title().endsWith(work)).toList();
            Files.writeString(folder.resolve(work + ".svg"), Plot.bars("Time for a 100-byte message", bars));
        }
    }

    private void signing(Rounds rounds) {
        ratios.add(overFloor(rounds, "Merkle signing").atMost(3));
        ratios.add(overFloor(rounds, "Spliced signing").atMost(3.5));
        faster(rounds, "Merkle signing in 1,024s", "BouncyCastle signing", 35);
        faster(rounds, "Spliced signing in 1,024s", "BouncyCastle signing", 35);
        faster(rounds, "Merkle signing", "Corretto signing", 10);
        ratios.add(rounds.mean("Merkle signing, bytes", "").atMost(480));
        ratios.add(rounds.mean("Spliced signing, bytes", "").atMost(1050));
        times(rounds, Baselines.FLOOR, "Merkle signing", "Spliced signing");
        LIBRARIES.forEach(library -> times(rounds, library + " signing"));
    }

    private void verifying(Rounds rounds) {
        ratios.add(overFloor(rounds, "Merkle verifying").atMost(4));
        ratios.add(overFloor(rounds, "Spliced verifying").atMost(4.5));
        faster(rounds, "Merkle verifying", "BouncyCastle verifying", 55);
        faster(rounds, "Spliced verifying", "BouncyCastle verifying", 55);
        faster(rounds, "Merkle verifying", "Corretto verifying", 35);
        faster(rounds, "Spliced verifying", "Corretto verifying", 30);
        faster(rounds, "Backlog verifying", "BouncyCastle verifying", 9);
        times(rounds, "Merkle verifying", "Spliced verifying", "Backlog verifying");
        LIBRARIES.forEach(library -> times(rounds, library + " verifying"));
    }

    private void threads(Rounds rounds) {
        String lone = "A lone message";
        String signature = "One signature after a pause";
        ratios.add(rounds.combine(lone + ", beyond one signature", "µs", lone, signature, (a, b) -> a - b)
                .atMost(100));
        ratios.add(rounds.combine(
                "A bare executor, beyond one signature",
                "µs",
                "One signature on another thread",
                signature,
                (a, b) -> a - b));
        faster(rounds, "Background, two threads", "Manual, one thread", 1);
        faster(rounds, "Background, 10 ms key", "Background, one thread", 0.4);
        times(rounds, lone, signature, "Manual, one thread");
        times(rounds, "Background, one thread", "Background, two threads", "Background, 10 ms key");
    }

    private void backlogs(Rounds rounds) {
        String small = "Backlog of 100,000";
        String large = "Backlog of 1,000,000";
        ratios.add(
                rounds.ratio(large + " / 100,000: time a message", large, small).atMost(1.5));
        ratios.add(rounds.ratio(large + " / 100,000: heap a message", large + ", bytes", small + ", bytes")
                .atMost(1.5));
        times(rounds, small, large);
        times.add(rounds.mean(large + ", bytes", ""));
    }

    private static Figure overFloor(Rounds rounds, String turn) {
        return rounds.ratio(turn + ": time / the hashing floor", turn, Baselines.FLOOR);
    }

    /** Corretto's provider loads only on Linux for x86-64. Elsewhere its ratios show as none, and miss. */
    private void faster(Rounds rounds, String turn, String baseline, double bar) {
        String title = turn + ": rate / " + baseline;
        ratios.add((rounds.has(baseline) ? rounds.ratio(title, baseline, turn) : Figure.of(title, "", Double.NaN))
                .atLeast(bar));
    }

    private void times(Rounds rounds, String... turns) {
        for (String turn : turns) {
            if (rounds.has(turn)) {
                times.add(rounds.mean(turn, "µs"));
            }
        }
    }
}
