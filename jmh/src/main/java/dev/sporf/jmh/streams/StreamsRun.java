package dev.sporf.jmh.streams;

import dev.sporf.jmh.jvm.Fork;
import dev.sporf.jmh.jvm.Heap;
import dev.sporf.jmh.report.Figure;
import dev.sporf.jmh.streams.Site.Turn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.ToDoubleFunction;

/** The streams suite's steps, in the clients' JVM. */
final class StreamsRun implements Fork.Measurement {
    private static final int HEAP_SAMPLES = 10;

    private record Round(Turn bare, Turn sporf) {}

    private final List<Figure> figures = new ArrayList<>();

    @Override
    public List<Figure> measure(Path folder, boolean quick) throws Exception {
        try (Site bare = new Site(null);
                Site sporf = new Site(folder.resolve("busy"))) {
            int events = quick ? 200_000 : 1_000_000;
            longStream("bare", bare, events);
            longStream("Sporf", sporf, events);
            loneEvents(bare, sporf, quick ? 5 : 15);
            manyStreams(bare, sporf, quick ? 1 : 3, quick ? 3 : 7, quick ? 2 : 3);
        }
        int streams = quick ? 1_000 : 10_000;
        try (Site bare = new Site(null)) {
            idleStreams("bare", bare, streams);
        }
        try (Site sporf = new Site(folder.resolve("idle"));
                Site empty = new Site(folder.resolve("empty"))) {
            idleStreams("Sporf", sporf, streams);
            idleQuotes(sporf, empty, quick ? 15 : 25);
        }
        return figures;
    }

    private void longStream(String name, Site site, int events) throws Exception {
        System.err.println("streams: one stream of " + events + " events, " + name);
        site.open(1);
        double[] server = new double[HEAP_SAMPLES];
        double[] client = new double[HEAP_SAMPLES];
        for (int i = 0; i < HEAP_SAMPLES; i++) {
            site.send(events / HEAP_SAMPLES, 0);
            server[i] = site.serverMegabytes();
            client[i] = Heap.liveMegabytes();
        }
        addHeap("Server's heap along " + events + " events, " + name, server);
        addHeap("Client's heap along " + events + " events, " + name, client);
    }

    private void addHeap(String title, double[] samples) {
        report(Figure.of(title, "MB", samples));
        report(Figure.of("Its last sample less its first", "MB", samples[HEAP_SAMPLES - 1] - samples[0]));
    }

    private void loneEvents(Site bare, Site sporf, int count) throws Exception {
        System.err.println("streams: lone events");
        List<Round> rounds = rounds(bare, sporf, count, 25, 10);
        add("Time that Sporf adds to a lone event", "µs", rounds, round -> delay(round.sporf) - delay(round.bare));
        add("A lone event's time, bare", "µs", rounds, round -> delay(round.bare));
    }

    private static double delay(Turn turn) {
        return Figure.of("", "", turn.delayMicros()).median();
    }

    private void manyStreams(Site bare, Site sporf, int warmUps, int count, int seconds) throws Exception {
        System.err.println("streams: 1000 busy streams");
        bare.open(1000);
        sporf.open(1000);
        rounds(bare, sporf, warmUps, 20 * seconds, 50);
        List<Round> rounds = rounds(bare, sporf, count, 20 * seconds, 50);
        add("Server's CPU, Sporf ÷ bare", "", rounds, round -> round.sporf.cpuMicros() / round.bare.cpuMicros());
        add("CPU for an event, bare", "µs", rounds, round -> round.bare.cpuMicros());
        add("CPU for an event, Sporf", "µs", rounds, round -> round.sporf.cpuMicros());
        add("Events a second, bare", "", rounds, round -> round.bare.perSecond());
        add("Events a second, Sporf", "", rounds, round -> round.sporf.perSecond());
        add("What a checkpoint adds", "bytes", rounds, round -> round.sporf.bytes() - round.bare.bytes());
        add("An event, bare", "bytes", rounds, round -> round.bare.bytes());
    }

    private void idleStreams(String name, Site site, int count) throws Exception {
        System.err.println("streams: " + count + " idle streams, " + name);
        site.open(1);
        double before = site.serverMegabytes();
        site.open(count);
        double after = site.serverMegabytes();
        report(Figure.of("Server's heap with " + count + " idle streams, " + name, "MB", after));
        report(Figure.of("For each of them", "KB", (after - before) * 1e3 / (count - 1)));
        report(Figure.of("Its direct buffers", "MB", site.serverDirectMegabytes()));
    }

    private void idleQuotes(Site sporf, Site empty, int seconds) throws Exception {
        Future<Double> with = sporf.quotes(seconds);
        Future<Double> without = empty.quotes(seconds);
        report(Figure.of("Quotes in " + seconds + " s with those streams", "", with.get()));
        report(Figure.of("Quotes in " + seconds + " s with no stream", "", without.get()));
        // A stream that had been dropped would cost nothing either.
        sporf.open(0);
    }

    /** Who goes first changes with each round, so a steady drift in speed favours neither. */
    private static List<Round> rounds(Site bare, Site sporf, int count, int events, int gapMillis) throws Exception {
        List<Round> rounds = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            boolean bareFirst = i % 2 == 0;
            Turn first = (bareFirst ? bare : sporf).send(events, gapMillis);
            Turn second = (bareFirst ? sporf : bare).send(events, gapMillis);
            rounds.add(bareFirst ? new Round(first, second) : new Round(second, first));
        }
        return rounds;
    }

    /** A step can take minutes, so its figures are shown at once. */
    private void report(Figure figure) {
        System.err.printf("streams:   %s: %.2f %s%n", figure.title(), figure.median(), figure.unit());
        figures.add(figure);
    }

    private void add(String title, String unit, List<Round> rounds, ToDoubleFunction<Round> value) {
        report(Figure.of(title, unit, rounds.stream().mapToDouble(value).toArray()));
    }
}
