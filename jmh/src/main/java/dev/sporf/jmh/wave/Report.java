package dev.sporf.jmh.wave;

import static dev.sporf.jmh.wave.Curve.SECOND_MILLIS;
import static dev.sporf.jmh.wave.Curve.TENTH_MILLIS;

import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The experiment's results. */
record Report(Curve simple, Curve merkle, Curve spliced) {
    List<Figure> figures() {
        List<Figure> figures = new ArrayList<>();
        figures.add(Figure.of("Spliced load / Merkle, 99th percentile within 1 s", "×", ratio(SECOND_MILLIS)));
        figures.add(Figure.of("Spliced load / Merkle, 99th percentile within 100 ms", "×", ratio(TENTH_MILLIS)));
        for (Curve curve : List.of(simple, merkle, spliced)) {
            figures.add(Figure.of(curve.name() + ": messages held at 100 ms", "/s", curve.held(TENTH_MILLIS)));
            figures.add(Figure.of(curve.name() + ": messages held at 1 s", "/s", curve.held(SECOND_MILLIS)));
            figures.add(Figure.of(curve.name() + ": overloaded at", "/s", curve.overload()));
        }
        figures.add(Figure.of(
                "Messages watched as they arrived",
                "%",
                spliced.outcomes().stream().map(run -> 100 * run.watched()).toList()));
        return figures;
    }

    /** Not a number if Merkle signatures held no load to compare with. */
    private double ratio(int limitMillis) {
        int base = merkle.held(limitMillis);
        return base == 0 ? Double.NaN : (double) spliced.held(limitMillis) / base;
    }

    /** An overloaded run has no percentiles worth giving: they grow with its length. */
    static String cells(Outcome run) {
        String latency = run.overloaded()
                ? "| | overloaded"
                : format("%,.1f | %,.1f | %,.1f", run.p50Millis(), run.p90Millis(), run.p99Millis());
        return format("%,d | %s | %,.0f | %.0f%%", run.load(), latency, run.checks(), 100 * run.busy());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
