package dev.sporf.jmh.filter;

import static dev.sporf.jmh.filter.ServerVariant.BARE;
import static dev.sporf.jmh.filter.ServerVariant.BARE_FILE;
import static dev.sporf.jmh.filter.ServerVariant.BURST;
import static dev.sporf.jmh.filter.ServerVariant.DIRECT;
import static dev.sporf.jmh.filter.ServerVariant.DIRECT_CORRETTO;
import static dev.sporf.jmh.filter.ServerVariant.DIRECT_TINK;
import static dev.sporf.jmh.filter.ServerVariant.EMPTY;
import static dev.sporf.jmh.filter.ServerVariant.EMPTY_CORRETTO;
import static dev.sporf.jmh.filter.ServerVariant.FILE;
import static dev.sporf.jmh.filter.ServerVariant.FLOOR;
import static dev.sporf.jmh.filter.ServerVariant.ONE_TIME;
import static dev.sporf.jmh.filter.ServerVariant.SPORK;

import dev.sporf.jmh.jvm.Fork;
import dev.sporf.jmh.report.Figure;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The filter suite's steps, in the server's JVM. */
@SuppressWarnings("try") // A load works by running.
final class FilterRun implements Fork.Measurement {
    private static final String CPU = "CPU: ";

    /** Each stands near its baseline, so that their turns are close in time. */
    private static final List<ServerVariant> COMPARED = List.of(
            FILE, BARE_FILE, FLOOR, SPORK, BARE, BURST, DIRECT, EMPTY, DIRECT_CORRETTO, EMPTY_CORRETTO, DIRECT_TINK);

    /** With its lead, a little less than the time between two epochs, so that a turn pays for one. */
    private static final int TURN_MILLIS = 80;

    private final List<Figure> ratios = new ArrayList<>();
    private final List<Figure> times = new ArrayList<>();

    @Override
    public List<Figure> measure(Path folder, boolean quick) throws Exception {
        try (Stage stage = new Stage(folder, List.of(ServerVariant.values()))) {
            warmUp(stage, folder, quick ? 42 : 120);
            CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
            long compiled = compiler.getTotalCompilationTime();
            long start = System.nanoTime();
            for (int connections : new int[] {64, 512}) {
                System.err.println("filter: " + connections + " connections");
                pages(stage, connections, quick ? 3 : 13);
                pagesAndProofs(stage, connections, folder, quick ? 1 : 7);
            }
            System.err.println("filter: one-time keys and latency");
            oneTime(stage, quick ? 2 : 9);
            Latencies latencies = new Latencies(stage);
            ratios.addAll(latencies.ofResponses(quick ? 11 : 41));
            ratios.addAll(latencies.untilAttested(20));
            double busy = (compiler.getTotalCompilationTime() - compiled) * 1e6 / (System.nanoTime() - start);
            times.add(Figure.of("Compiler threads still at work, on average", "", busy));
        }
        ratios.addAll(times);
        return ratios;
    }

    /**
     * The compiler sees every kind of load early, so that it has no reason to undo its work later. Then a single
     * connection leaves it most of the processor.
     */
    private static void warmUp(Stage stage, Path folder, int seconds) throws Exception {
        System.err.println("filter: warming up for " + seconds + " s");
        double[] shares = {0.1, 0.5, 0.2};
        int[] connections = {512, 1, 64};
        for (int step = 0; step < shares.length; step++) {
            long end = System.nanoTime() + (long) (shares[step] * seconds * 1e9);
            try (Wrk load = Wrk.pages(stage.url, connections[step])) {
                while (System.nanoTime() - end < 0) {
                    for (ServerVariant variant : ServerVariant.values()) {
                        stage.show(variant);
                        Thread.sleep(variant == ONE_TIME ? 10 : TURN_MILLIS);
                    }
                }
            }
            if (connections[step] > 1) {
                stage.show(SPORK);
                try (Wrk load = Wrk.pagesAndProofs(stage.url, connections[step], folder)) {
                    Thread.sleep(seconds * 100L);
                }
            }
        }
    }

    private void pages(Stage stage, int connections, int count) throws Exception {
        VariantRounds rounds;
        stage.show(BARE);
        try (Wrk load = Wrk.pages(stage.url, connections)) {
            Thread.sleep(300);
            // The pool follows demand, which a slow warm-up may not have shown it.
            prime(stage, BURST);
            rounds = new CpuMeter(stage, 10, TURN_MILLIS).measure(COMPARED, count);
            for (ServerVariant variant : COMPARED) {
                stage.show(variant).check();
            }
        }
        String at = " (" + connections + ")";
        ratios.addAll(List.of(
                rounds.rate("Floor ÷ bare" + at, FLOOR, BARE),
                rounds.rate("`spork` ÷ bare" + at, SPORK, BARE),
                rounds.rate("Static file ÷ bare" + at, FILE, BARE_FILE),
                rounds.rate("`sporf` from the pool ÷ bare" + at, BURST, BARE),
                rounds.rate("`sporf` from the pool ÷ direct BouncyCastle" + at, BURST, DIRECT),
                rounds.rate("`sporf`, pool empty ÷ direct, BouncyCastle" + at, EMPTY, DIRECT),
                rounds.rate("`sporf`, pool empty ÷ direct, Corretto" + at, EMPTY_CORRETTO, DIRECT_CORRETTO),
                rounds.rate("`sporf`, pool empty, BouncyCastle ÷ bare" + at, EMPTY, BARE),
                rounds.rate("`sporf`, pool empty, Corretto ÷ bare" + at, EMPTY_CORRETTO, BARE)));
        if (connections == 64) {
            COMPARED.stream().sorted().forEach(variant -> times.add(rounds.time(CPU + variant.title, variant)));
        } else {
            times.add(rounds.time("Bare Jetty's CPU" + at, BARE));
            times.add(rounds.time("`spork`'s CPU" + at, SPORK));
        }
    }

    /** A turn's lead outlasts the wait for a quote, so that proofs are answered as fast as they are asked for. */
    private void pagesAndProofs(Stage stage, int connections, Path folder, int count) throws Exception {
        VariantRounds rounds;
        long pages = stage.site(SPORK).pages.sum();
        long proofs = stage.endpointRequests.sum();
        stage.show(BARE);
        try (Wrk load = Wrk.pagesAndProofs(stage.url, connections, folder)) {
            Thread.sleep(300);
            rounds = new CpuMeter(stage, 250, 400).measure(List.of(BARE, SPORK), count);
        }
        pages = stage.site(SPORK).pages.sum() - pages;
        proofs = stage.endpointRequests.sum() - proofs;
        if (Math.round((double) pages / proofs) != 11) {
            throw new IllegalStateException(pages + " pages came with " + proofs + " requests for proofs");
        }
        ratios.add(rounds.rate("`spork` with follow-up proofs ÷ bare (" + connections + ")", SPORK, BARE));
        // The script slows wrk down, and a server that is less busy spends more on a page.
        times.add(rounds.time("Bare Jetty's CPU under the follow-up load (" + connections + ")", BARE));
        times.add(rounds.time("`spork`'s CPU under the follow-up load (" + connections + ")", SPORK));
    }

    /** Gives the variant a long turn, and then the time to prepare for another. */
    private static void prime(Stage stage, ServerVariant variant) throws InterruptedException {
        stage.show(variant);
        Thread.sleep(2 * TURN_MILLIS);
        stage.show(BARE);
        do {
            Thread.sleep(150);
        } while (stage.isBusy());
    }

    private void oneTime(Stage stage, int count) throws Exception {
        try (Wrk load = Wrk.pages(stage.url, 64)) {
            // Keys follow demand: one epoch sees it and orders them, and a later one lists them.
            RunningSite site = stage.site(ONE_TIME);
            prime(stage, ONE_TIME);
            prime(stage, ONE_TIME);
            VariantRounds rounds = new CpuMeter(stage, 5, TURN_MILLIS / 2).measure(List.of(ONE_TIME, BARE), count);
            ratios.add(rounds.rate("`sporf-one-time` from the pool ÷ bare (64)", ONE_TIME, BARE));
            times.add(rounds.time(CPU + ONE_TIME.title, ONE_TIME));

            stage.show(ONE_TIME).check();
            // Until the keys in the pool are gone.
            long unsigned = site.stats().followUpOnly();
            while (site.stats().followUpOnly() < unsigned + 5000) {
                Thread.sleep(100);
            }
            long signed = site.stats().signed();
            long pages = site.pages.sum();
            Thread.sleep(1000);
            double share = 100.0 * (site.stats().signed() - signed) / (site.pages.sum() - pages);
            ratios.add(Figure.of("`sporf-one-time`: responses signed under sustained load", "%", share));
        }
    }
}
