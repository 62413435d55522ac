package dev.sporf.jmh.filter;

import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** Each variant's microseconds in each round. Variants are compared only within a round. */
final class VariantRounds {
    private final Map<ServerVariant, List<Double>> micros = new EnumMap<>(ServerVariant.class);

    void add(ServerVariant variant, double value) {
        micros.computeIfAbsent(variant, unused -> new ArrayList<>()).add(value);
    }

    Figure time(String title, ServerVariant variant) {
        return Figure.of(title, "µs", of(variant));
    }

    /** The rate of {@code ours} as a share of the baseline's. */
    Figure rate(String title, ServerVariant ours, ServerVariant baseline) {
        return Figure.of(title, "", pairs(ours, baseline, (a, b) -> b / a));
    }

    double[] excess(ServerVariant ours, ServerVariant baseline) {
        return pairs(ours, baseline, (a, b) -> a - b);
    }

    private double[] pairs(ServerVariant first, ServerVariant second, DoubleBinaryOperator combine) {
        return IntStream.range(0, of(first).size())
                .mapToDouble(round ->
                        combine.applyAsDouble(of(first).get(round), of(second).get(round)))
                .toArray();
    }

    private List<Double> of(ServerVariant variant) {
        return Objects.requireNonNull(micros.get(variant));
    }
}
