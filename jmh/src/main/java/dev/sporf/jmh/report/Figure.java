package dev.sporf.jmh.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** One measured quantity: its median and range over the rounds. */
public record Figure(String title, String unit, double median, double lowest, double highest) {
    /** Sums up the value of each round. */
    public static Figure of(String title, String unit, double... samples) {
        double[] sorted = Arrays.stream(samples).sorted().toArray();
        double median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        return new Figure(title, unit, median, sorted[0], sorted[sorted.length - 1]);
    }

    /** Sums up the value of each round. */
    public static Figure of(String title, String unit, Collection<Double> samples) {
        return of(title, unit, samples.stream().mapToDouble(Double::doubleValue).toArray());
    }

    /** The figures as a Markdown table. */
    public static String table(List<Figure> figures) {
        return figures.stream()
                .map(Figure::row)
                .collect(Collectors.joining("", "| Figure | Median | Range |\n|---|--:|--:|\n", ""));
    }

    private String row() {
        String range = lowest == highest ? "" : number(lowest) + " to " + number(highest);
        return "| " + String.join(" | ", title, (number(median) + " " + unit).strip(), range) + " |\n";
    }

    /** Three significant digits. */
    private static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString()
                : "none";
    }
}
