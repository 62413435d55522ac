package dev.sporf.jmh.kafka;

import dev.sporf.it.kafka.LoopbackBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs every variant through one broker, round after round, and compares them within each round. */
@Command(
        name = "kafka",
        description = "Measures signed and verified Kafka throughput beside unsigned.",
        showDefaultValues = true)
public final class KafkaBench implements Callable<Integer> {
    @Option(names = "--records", description = "Records of 1 KB in each run.")
    int records = 100_000;

    @Option(names = "--rounds", description = "Measured rounds.")
    int rounds = 5;

    @Option(names = "--warm-up", description = "Rounds before those, which are not counted.")
    int warmUp = 3;

    @Option(names = "--batch-size", description = "The producer's batch.size; the default is Kafka's.")
    int batchBytes = 16_384;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Override
    public Integer call() throws IOException {
        if (records < 1 || rounds < 1 || batchBytes < 1 || warmUp < 0) {
            throw new IllegalArgumentException(
                    "--records, --rounds and --batch-size must be positive, and --warm-up not negative");
        }
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        // The admin client logs an error each time it asks for a topic that is still being made.
        System.setProperty("org.slf4j.simpleLogger.log.org.apache.kafka.clients.admin", "off");
        List<Map<Variant, Transfer>> results = new ArrayList<>();
        try (LoopbackBroker broker = new LoopbackBroker()) {
            for (int round = 1 - warmUp; round <= rounds; round++) {
                results.add(round(broker, round));
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%-9s %9s %6s  %-11s  %-11s | %8s %8s %6s | %9s %8s%n",
                "",
                "records/s",
                "ratio",
                "range",
                "bar",
                "producer",
                "consumer",
                "other",
                "signature",
                "ops/poll");
        boolean met = true;
        for (Variant variant : Variant.values()) {
            met &= report(variant, results.subList(warmUp, results.size()));
        }
        System.out.println("Medians. Between the lines: CPU microseconds for each record. Signature: bytes.");
        return met ? 0 : 1;
    }

    private Map<Variant, Transfer> round(LoopbackBroker broker, int round) {
        // Taking turns to go first spreads whatever one run leaves behind for the next.
        List<Variant> order = Arrays.asList(Variant.values());
        Collections.rotate(order, round);
        Map<Variant, Transfer> results = new EnumMap<>(Variant.class);
        for (Variant variant : order) {
            Transfer transfer = Transfer.run(broker, variant, records, batchBytes);
            results.put(variant, transfer);
            String name = round < 1 ? "warm-up" : "round " + round + " of " + rounds;
            System.err.printf(Locale.ROOT, "%s: %s %.0f records/s%n", name, variant, 1e6 / transfer.elapsed());
        }
        return results;
    }

    private static boolean report(Variant variant, List<Map<Variant, Transfer>> results) {
        double[] ratios = results.stream()
                .mapToDouble(round -> of(round, Variant.UNSIGNED).elapsed()
                        / of(round, variant).elapsed())
                .sorted()
                .toArray();
        List<Transfer> runs = results.stream().map(round -> of(round, variant)).toList();
        boolean met = median(ratios) >= variant.bar;
        System.out.printf(
                Locale.ROOT,
                "%-9s %9.0f %6.2f  %.2f - %.2f  %-11s | %8.1f %8.1f %6.1f | %9.0f %8.1f%n",
                variant,
                1e6 / median(runs, Transfer::elapsed),
                median(ratios),
                ratios[0],
                ratios[ratios.length - 1],
                variant.bar == 0 ? "" : variant.bar + (met ? " met" : " MISSED"),
                median(runs, Transfer::producerCpu),
                median(runs, Transfer::consumerCpu),
                median(runs, Transfer::otherCpu),
                median(runs, Transfer::signatureBytes),
                median(runs, Transfer::operationsPerPoll));
        return met;
    }

    private static Transfer of(Map<Variant, Transfer> round, Variant variant) {
        return Objects.requireNonNull(round.get(variant));
    }

    private static double median(List<Transfer> runs, ToDoubleFunction<Transfer> figure) {
        return median(runs.stream().mapToDouble(figure).sorted().toArray());
    }

    private static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
