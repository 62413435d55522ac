package dev.sporf.jmh;

import java.util.List;
import java.util.Locale;

/**
 * A benchmark beside its baseline, as a method of {@link Turns}.
 *
 * @param bar how many times the baseline's rate it should reach, or 0 for a figure that is only reported
 */
record Comparison(String title, String benchmark, double bar) {
    static final List<Comparison> ALL = List.of(
            new Comparison("Merkle signing / BouncyCastle", "merkleSigning", 35),
            new Comparison("Spliced signing / BouncyCastle", "splicedSigning", 35),
            new Comparison("Merkle verifying / BouncyCastle", "merkleVerifying", 55),
            new Comparison("Spliced verifying / BouncyCastle", "splicedVerifying", 55),
            new Comparison("10 ms signer / local key", "slowKey", 0.4),
            new Comparison("Hashing floor / BouncyCastle signing", "hashingFloor", 0));

    static final String HEADING =
            String.format(Locale.ROOT, "%-38s %9s %9s %7s  %-15s %s", "", "us/op", "baseline", "ratio", "range", "bar");

    /** One fork's microseconds for each message. */
    record Round(double ours, double baseline) {}

    Outcome of(List<Round> rounds) {
        List<Double> ours = rounds.stream().map(Round::ours).toList();
        List<Double> theirs = rounds.stream().map(Round::baseline).toList();
        List<Double> ratios = rounds.stream()
                .map(round -> round.baseline / round.ours)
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
