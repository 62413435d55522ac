package dev.sporf.jmh.load;

import dev.sporf.KeyAlgorithm;
import dev.sporf.Scheme;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Latency and batch size near overload, for each scheme and type of key, as in Tables 3 and 4 of the paper on spliced
 * signatures. Run it with {@code JDK_JAVA_OPTIONS='-Xms2g -Xmx2g -XX:+AlwaysPreTouch'}, which keeps a growing heap's
 * page faults out of the runs.
 *
 * <p>It finds the rate at which a queue answers a long burst, and then offers 20% and 80% of that, evenly spaced.
 * Latency is the mean, from when a message was due. "Batch" is the messages for each public-key operation, and
 * "waiting" is the mean number that are due and have no answer.
 *
 * <p>In signing, one thread submits 100-byte messages to a queue that has a thread of its own. In verifying, as in the
 * paper, each message comes from a batch of its own and splices the one before, which is the worst case for Merkle
 * signatures and the best for spliced ones. The same 400 messages go into one new queue after another, so a splice
 * covers at most 400.
 */
public final class LoadSuite implements BenchmarkSuite {
    private static final String HEADING = """
            | Key | Scheme | Rate at 80%, /s | Latency, ms | Batch | Batch at 20% | Waiting: first half | second half |
            |---|---|--:|--:|--:|--:|--:|--:|
            """;

    private final List<Figure> figures = new ArrayList<>();

    @Override
    public List<Figure> run(boolean quick) throws VerificationException {
        String signing = table("signing", Target.Signing::new, quick ? 0.1 : 0.6);
        String verifying = table("verifying", Target.Verifying::new, quick ? 0.1 : 0.6);
        System.out.println("Signing\n\n" + signing + "\nVerifying\n\n" + verifying);
        return figures;
    }

    private String table(String work, BiFunction<SigningKey, Scheme, Target> targets, double seconds)
            throws VerificationException {
        StringBuilder table = new StringBuilder(HEADING);
        for (KeyAlgorithm algorithm : KeyAlgorithm.values()) {
            SigningKey key = SigningKey.generate(algorithm);
            for (Scheme scheme : Scheme.values()) {
                String title = algorithm + ", " + scheme + ": " + work + " overloads at";
                System.err.println("load: " + title);
                try (Target target = targets.apply(key, scheme)) {
                    Driver driver = new Driver(target);
                    // The first bursts warm the compiler up.
                    double[] limits =
                            DoubleStream.generate(driver::limit).limit(7).toArray();
                    Figure limit = Figure.of(title, "/s", limits[4], limits[5], limits[6]);
                    figures.add(limit);
                    table.append(row(algorithm, scheme, driver, seconds));
                }
            }
        }
        return table.toString();
    }

    private static String row(KeyAlgorithm algorithm, Scheme scheme, Driver driver, double seconds) {
        // The machine's speed moves, so each heavy run finds its own limit.
        double limit = driver.limit();
        Driver.Steady light = median(() -> driver.offer(0.2 * limit, seconds / 3));
        Driver.Steady heavy = median(() -> driver.offer(0.8 * driver.limit(), seconds));
        return String.format(
                Locale.ROOT,
                "| %s | %s | %,.0f | %.1f | %,.0f | %,.0f | %,.0f | %,.0f |\n",
                algorithm,
                scheme,
                heavy.rate(),
                heavy.latencyMillis(),
                heavy.batch(),
                light.batch(),
                heavy.waitingEarly(),
                heavy.waitingLate());
    }

    /** Of five runs, by latency, so that one pause of the machine does not decide a row. */
    private static Driver.Steady median(Supplier<Driver.Steady> run) {
        return Stream.generate(run)
                .limit(5)
                .sorted(Comparator.comparingDouble(Driver.Steady::latencyMillis))
                .toList()
                .get(2);
    }
}
