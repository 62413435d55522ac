package dev.sporf.jmh.wave;

import static dev.sporf.jmh.wave.Curve.SECOND_MILLIS;
import static dev.sporf.jmh.wave.Curve.TENTH_MILLIS;

import java.util.List;
import java.util.Locale;

/** The experiment's results as Markdown. {@code conditions} says how and where they were measured. */
record Report(Curve simple, Curve merkle, Curve spliced, String conditions) {
    /** How many times Merkle's load spliced signatures should hold at one second. */
    static final int BAR = 4;

    List<Curve> curves() {
        return List.of(simple, merkle, spliced);
    }

    /** Not a number if Merkle signatures held no load to compare with. */
    double ratio(int limitMillis) {
        int base = merkle.held(limitMillis);
        return base == 0 ? Double.NaN : (double) spliced.held(limitMillis) / base;
    }

    boolean meetsBar() {
        return ratio(SECOND_MILLIS) >= BAR;
    }

    String markdown() {
        StringBuilder text = new StringBuilder();
        String headline = """
                At a 99th-percentile latency of 1 s, spliced signatures hold **%.1f times** the load of Merkle ones
                (the bar is %d: %s). At 100 ms they hold **%.1f times** the load.

                """;
        text.append(format(headline, ratio(SECOND_MILLIS), BAR, meetsBar() ? "met" : "missed", ratio(TENTH_MILLIS)));
        text.append("| Scheme | Messages/s held at 100 ms | Held at 1 s | Overloaded at |\n|---|--:|--:|--:|\n");
        for (Curve curve : curves()) {
            text.append(format(
                    "| %s | %,d | %,d | %,d |\n",
                    curve.name(), curve.held(TENTH_MILLIS), curve.held(SECOND_MILLIS), curve.overload()));
        }
        text.append("\n| Scheme | Messages/s | p50 ms | p90 ms | p99 ms | Public-key operations/s | Busy |\n");
        text.append("|---|--:|--:|--:|--:|--:|--:|\n");
        for (Curve curve : curves()) {
            curve.outcomes().forEach(outcome -> text.append(format("| %s | %s |\n", curve.name(), cells(outcome))));
        }
        double watched = spliced.outcomes().stream()
                .mapToDouble(Outcome::watched)
                .average()
                .orElseThrow();
        return text.append(format("\n%.0f%% of messages were watched as they arrived. %s\n", 100 * watched, conditions))
                .toString();
    }

    /** An overloaded run has no percentiles worth giving: they grow with its length. */
    static String cells(Outcome run) {
        String latency = run.overloaded()
                ? "| | overloaded"
                : format("%,.1f | %,.1f | %,.1f", run.p50Millis(), run.p90Millis(), run.p99Millis());
        return format("%,d | %s | %,.0f | %.0f%%", run.load(), latency, run.checks(), 100 * run.busy());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
