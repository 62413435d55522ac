package dev.sporf.jmh.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One measured quantity: its median and range over the rounds, and the bar that it should meet, if any. */
public record Figure(
        String title,
        String unit,
        double median,
        double lowest,
        double highest,
        @Nullable Bar bar) {

    /** A limit that the median should reach or, if it is a {@code ceiling}, stay within. */
    public record Bar(double limit, boolean ceiling) {}

    /** Sums up the value of each round. */
    public static Figure of(String title, String unit, double... samples) {
        double[] sorted = Arrays.stream(samples).sorted().toArray();
        double median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        return new Figure(title, unit, median, sorted[0], sorted[sorted.length - 1], null);
    }

    /** Sums up the value of each round. */
    public static Figure of(String title, String unit, Collection<Double> samples) {
        return of(title, unit, samples.stream().mapToDouble(Double::doubleValue).toArray());
    }

    public Figure atLeast(double limit) {
        return new Figure(title, unit, median, lowest, highest, new Bar(limit, false));
    }

    public Figure atMost(double limit) {
        return new Figure(title, unit, median, lowest, highest, new Bar(limit, true));
    }

    /** Whether the bar holds. A median that is not a number misses it. */
    public boolean met() {
        return bar == null || (bar.ceiling ? median <= bar.limit : median >= bar.limit);
    }

    /** The figures as a Markdown table. */
    public static String table(List<Figure> figures) {
        return figures.stream()
                .map(Figure::row)
                .collect(Collectors.joining("", "| Figure | Median | Range | Bar |\n|---|--:|--:|---|\n", ""));
    }

    private String row() {
        String range = lowest == highest ? "" : number(lowest) + " to " + number(highest);
        String verdict =
                bar == null ? "" : (bar.ceiling ? "≤ " : "≥ ") + number(bar.limit) + (met() ? ", met" : ", **missed**");
        // Three digits can round a miss up to its bar.
        String value = number(median, bar != null && number(median).equals(number(bar.limit)) ? 5 : 3);
        return "| " + String.join(" | ", title, (value + " " + unit).strip(), range, verdict) + " |\n";
    }

    /** Three significant digits. */
    static String number(double value) {
        return number(value, 3);
    }

    private static String number(double value, int digits) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .round(new MathContext(digits))
                        .stripTrailingZeros()
                        .toPlainString()
                : "none";
    }
}
