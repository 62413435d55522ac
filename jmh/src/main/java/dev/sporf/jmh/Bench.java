package dev.sporf.jmh;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.jmh.kafka.KafkaBench;
import dev.sporf.jmh.wave.Wave;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs each benchmark, with its baseline, in a new JVM, round after round, and prints their ratios. */
@Command(
        name = "bench",
        subcommands = {KafkaBench.class, Wave.class},
        description = "Measures Sporf beside its baselines.",
        footer = "%nExit status: 0 every bar met, 1 a bar missed, 2 bad usage or a failed benchmark.")
public final class Bench implements Callable<Integer> {
    @Option(names = "--quick", description = "Three short rounds instead of five long ones.")
    boolean quick;

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the figures as JSON.")
    @Nullable
    Path json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Parameters(arity = "0..1", paramLabel = "WORD", description = "Only the figures with this in their title.")
    String word = "";

    /** Runs the benchmarks and exits. */
    public static void main(String[] args) {
        System.exit(new CommandLine(new Bench())
                .setExecutionExceptionHandler((e, command, unused) -> {
                    command.getErr().println("bench: " + e.getMessage());
                    return 2;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws RunnerException, IOException {
        List<Comparison> chosen = Comparison.ALL.stream()
                .filter(c -> c.title().toLowerCase(Locale.ROOT).contains(word.toLowerCase(Locale.ROOT)))
                .toList();
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("no figure has \"" + word + "\" in its title");
        }
        Map<Comparison, List<Comparison.Round>> results = new LinkedHashMap<>();
        chosen.forEach(c -> results.put(c, new ArrayList<>()));
        int rounds = quick ? 3 : 5;
        for (int round = 1; round <= rounds; round++) {
            for (var result : results.entrySet()) {
                System.err.printf(
                        Locale.ROOT,
                        "round %d of %d: %s%n",
                        round,
                        rounds,
                        result.getKey().title());
                result.getValue().add(measure(result.getKey().benchmark()));
            }
        }
        List<Comparison.Outcome> outcomes = results.entrySet().stream()
                .map(result -> result.getKey().of(result.getValue()))
                .toList();
        System.out.println(Comparison.HEADING);
        outcomes.forEach(outcome -> System.out.println(outcome.row()));
        if (json != null) {
            new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), outcomes);
        }
        return outcomes.stream().allMatch(Comparison.Outcome::met) ? 0 : 1;
    }

    private Comparison.Round measure(String benchmark) throws RunnerException {
        TimeValue iteration = TimeValue.seconds(1);
        RunResult run = new Runner(new OptionsBuilder()
                        .include(Pattern.quote("." + benchmark) + "$")
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.MICROSECONDS)
                        .forks(1)
                        // The serial collector keeps garbage collection on the measured core's bill.
                        // Compiling in the foreground keeps a busy machine from starving the compiler.
                        .jvmArgs("-XX:+UseSerialGC", "-Xbatch", "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch")
                        .warmupIterations(10)
                        .warmupTime(iteration)
                        .measurementIterations(quick ? 2 : 5)
                        .measurementTime(iteration)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        return new Comparison.Round(micros(run, "ours"), micros(run, "baseline"));
    }

    private static double micros(RunResult run, String side) {
        return total(run, side + "Nanos") / 1e3 / total(run, side + "Messages");
    }

    private static double total(RunResult run, String counter) {
        return Objects.requireNonNull(run.getSecondaryResults().get(counter)).getScore();
    }
}
