package dev.sporf.jmh.wave;

import dev.sporf.Scheme;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code bench wave} command. Not thread-safe. */
@Command(
        name = "wave",
        description = "Replays a synthetic chat trace at rising load under the three schemes.",
        footer = "%nExit status: 0 the bar is met, 1 it is missed, 2 bad usage or a failed run.")
public final class Wave implements Callable<Integer> {
    static final String BEGIN = "<!-- wave: begin -->";
    static final String END = "<!-- wave: end -->";

    private static final int LEAST_SECONDS = 6;
    private static final int MOST_SECONDS = 60;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    @Option(names = "--seed", paramLabel = "N", description = "The trace's seed (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "The length of each replay, from 6 to 60 (default: ${DEFAULT-VALUE}).")
    int seconds = 7;

    @Option(
            names = "--write",
            paramLabel = "PAGE",
            description = "Replace the figures in this page (docs/performance.md), and write wave.svg beside it.")
    @Nullable
    Path page;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Override
    public Integer call() throws IOException {
        if (seconds < LEAST_SECONDS || seconds > MOST_SECONDS) {
            throw new IllegalArgumentException("--seconds must be from 6 to 60, not " + seconds);
        }
        if (page != null) {
            var unused = withFigures(page, ""); // A wrong page should fail now, not after the run.
        }
        // Unrecorded, for the compiler: the first takes every path, and the second has the idle one too.
        var unused = replay(Scheme.SPLICED, 20_000, LEAST_SECONDS);
        unused = replay(Scheme.MERKLE, 1_000, LEAST_SECONDS);
        Curve simple = measure(Scheme.SIMPLE);
        Report report = new Report(simple, measure(Scheme.MERKLE), measure(Scheme.SPLICED), conditions(simple));
        System.out.print(report.markdown());
        if (page != null) {
            write(report, page);
        }
        return report.meetsBar() ? 0 : 1;
    }

    private Curve measure(Scheme scheme) {
        return Curve.measure(scheme, load -> {
            Outcome outcome = replay(scheme, load, seconds);
            System.err.println(scheme + " | " + Report.cells(outcome));
            return outcome;
        });
    }

    private Outcome replay(Scheme scheme, int load, int length) {
        return new Replay(scheme, seed, load, length).run(queue -> THREADS.getCurrentThreadCpuTime());
    }

    private String conditions(Curve simple) {
        Outcome busiest = simple.outcomes().get(simple.outcomes().size() - 1);
        return Report.format(
                "A simple signature took %.0f µs to verify.\nSeed %d, replays of %d s, Java %s on %s %s.",
                1e6 * busiest.busy() / busiest.checks(),
                seed,
                seconds,
                Runtime.version().feature(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"));
    }

    static void write(Report report, Path page) throws IOException {
        String plot = "![The 99th-percentile latency of each scheme as the load rises](wave.svg)\n\n";
        Files.writeString(page, withFigures(page, plot + report.markdown()));
        Files.writeString(page.resolveSibling("wave.svg"), Plot.of(report.curves()));
    }

    private static String withFigures(Path page, String figures) throws IOException {
        if (!Files.isRegularFile(page)) {
            throw new IllegalArgumentException(page + ": no such file");
        }
        String text = Files.readString(page);
        int begin = text.indexOf(BEGIN);
        int end = text.indexOf(END);
        if (begin < 0 || end < begin) {
            throw new IllegalArgumentException(page + " has no lines " + BEGIN + " and " + END + " to write between");
        }
        return text.substring(0, begin) + BEGIN + "\n\n" + figures + "\n" + text.substring(end);
    }
}
