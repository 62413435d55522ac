package dev.sporf.jmh;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A benchmark beside its baseline, each named as {@code Class.method}.
 *
 * @param bar how many times the baseline's rate it should reach, or 0 for a figure that is only reported
 */
record Comparison(String title, String benchmark, String baseline, double bar) {
    static final List<Comparison> ALL = List.of(
            new Comparison("Merkle signing / BouncyCastle", "Signing.merkle", "Baselines.signEach", 35),
            new Comparison("Spliced signing / BouncyCastle", "Signing.spliced", "Baselines.signEach", 35),
            new Comparison("Merkle verifying / BouncyCastle", "Verifying.merkle", "Baselines.verifyEach", 55),
            new Comparison("Spliced verifying / BouncyCastle", "Verifying.spliced", "Baselines.verifyEach", 55),
            new Comparison("10 ms signer / local key", "SlowSigning.remote", "SlowSigning.local", 0.4),
            new Comparison("Hashing floor / BouncyCastle signing", "Baselines.hashingFloor", "Baselines.signEach", 0));

    static final String HEADING =
            String.format(Locale.ROOT, "%-38s %9s %9s %7s  %-15s %s", "", "us/op", "baseline", "ratio", "range", "bar");

    /** Compares times round by round, so that a machine's drift cancels. */
    Outcome of(Map<String, List<Double>> microsByRound) {
        List<Double> ours = Objects.requireNonNull(microsByRound.get(benchmark));
        List<Double> theirs = Objects.requireNonNull(microsByRound.get(baseline));
        List<Double> ratios = IntStream.range(0, ours.size())
                .mapToObj(round -> theirs.get(round) / ours.get(round))
                .sorted()
                .toList();
        return new Outcome(
                title, median(ours), median(theirs), median(ratios), ratios.get(0), ratios.get(ratios.size() - 1), bar);
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Medians over the rounds, with the lowest and the highest ratio. */
    record Outcome(
            String title,
            double micros,
            double baselineMicros,
            double ratio,
            double lowest,
            double highest,
            double bar) {
        boolean met() {
            return ratio >= bar;
        }

        String row() {
            String range = String.format(Locale.ROOT, "%.2f - %.2f", lowest, highest);
            String verdict = bar == 0 ? "" : String.format(Locale.ROOT, "%.1f %s", bar, met() ? "met" : "MISSED");
            return String.format(
                    Locale.ROOT,
                    "%-38s %9.2f %9.2f %7.2f  %-15s %s",
                    title,
                    micros,
                    baselineMicros,
                    ratio,
                    range,
                    verdict);
        }
    }
}
