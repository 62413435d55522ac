package dev.sporf.jmh.filter;

import static dev.sporf.jmh.filter.ServerVariant.ASKED;
import static dev.sporf.jmh.filter.ServerVariant.BARE;
import static dev.sporf.jmh.filter.ServerVariant.BARE_FILE;
import static dev.sporf.jmh.filter.ServerVariant.BURST;
import static dev.sporf.jmh.filter.ServerVariant.CORRETTO;
import static dev.sporf.jmh.filter.ServerVariant.DEFAULT;
import static dev.sporf.jmh.filter.ServerVariant.DIRECT;
import static dev.sporf.jmh.filter.ServerVariant.DIRECT_CORRETTO;
import static dev.sporf.jmh.filter.ServerVariant.FILE;
import static dev.sporf.jmh.filter.ServerVariant.FLOOR;
import static dev.sporf.jmh.filter.ServerVariant.ONE_TIME;
import static dev.sporf.jmh.filter.ServerVariant.PUBLIC;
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
    private static final List<ServerVariant> FOR_CLIENTS = List.of(FLOOR, SPORK, BARE, DEFAULT, DIRECT_CORRETTO);

    private static final List<ServerVariant> FOR_VISITORS =
            List.of(FILE, BARE_FILE, PUBLIC, ASKED, BARE, BURST, DEFAULT, DIRECT, CORRETTO);

    private static final List<String> VISITOR = List.of();

    /** The load starts anew after so many rounds, before the epoch that it names is too old. */
    private static final int ROUNDS_IN_A_LOAD = 3;

    /** With its lead, a little less than the time between two epochs, so that a turn pays for one. */
    private static final int TURN_MILLIS = 80;

    private final List<Figure> ratios = new ArrayList<>();
    private final List<Figure> times = new ArrayList<>();

    @Override
    public List<Figure> measure(Path folder, boolean quick) throws Exception {
        try (Stage stage = new Stage(folder, List.of(ServerVariant.values()))) {
            warmUp(stage, folder, quick ? 30 : 70);
            CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
            long compiled = compiler.getTotalCompilationTime();
            long start = System.nanoTime();
            for (int connections : new int[] {64, 512}) {
                System.err.println("filter: " + connections + " connections");
                clients(stage, connections, quick ? 1 : 4);
            }
            pagesAndProofs(stage, folder, quick ? 2 : 5, false);
            pagesAndProofs(stage, folder, quick ? 2 : 5, true);
            visitors(stage, quick ? 3 : 9);
            System.err.println("filter: one-time keys and latency");
            oneTime(stage, quick ? 2 : 9);
            Latencies latencies = new Latencies(stage);
            ratios.addAll(latencies.ofResponses(quick ? 11 : 25));
            ratios.addAll(latencies.untilAttested(quick ? 4 : 12));
            double busy = (compiler.getTotalCompilationTime() - compiled) * 1e6 / (System.nanoTime() - start);
            times.add(Figure.of("Compiler threads still at work, on average", "", busy));
            System.err.println("filter: a client");
            ratios.addAll(new ClientCost(stage).measure(quick ? 5 : 10, quick ? 3 : 9));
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
        double[] shares = {0.1, 0.1, 0.25, 0.25, 0.1, 0.1};
        int[] connections = {512, 512, 1, 1, 64, 64};
        for (int step = 0; step < shares.length; step++) {
            List<String> headers = step % 2 == 0 ? stage.show(DEFAULT).clientHeaders() : VISITOR;
            long end = System.nanoTime() + (long) (shares[step] * seconds * 1e9);
            try (Wrk load = Wrk.pages(stage.url, connections[step], headers)) {
                while (System.nanoTime() - end < 0) {
                    for (ServerVariant variant : ServerVariant.values()) {
                        stage.show(variant);
                        Thread.sleep(variant == ONE_TIME ? 10 : TURN_MILLIS);
                    }
                }
            }
            if (connections[step] > 1 && step % 2 == 0) {
                try (Wrk load = Wrk.pagesAndProofs(
                        stage.url, connections[step], stage.show(DEFAULT).clientHeaders(), folder, step > 0)) {
                    Thread.sleep(seconds * 100L);
                }
            }
        }
    }

    private void clients(Stage stage, int connections, int loads) throws Exception {
        VariantRounds rounds = new VariantRounds();
        for (int i = 0; i < loads; i++) {
            List<String> headers = stage.show(DEFAULT).clientHeaders();
            stage.show(BARE);
            try (Wrk load = Wrk.pages(stage.url, connections, headers)) {
                Thread.sleep(300);
                new CpuMeter(stage, 10, TURN_MILLIS).measure(FOR_CLIENTS, ROUNDS_IN_A_LOAD, rounds);
                if (i == 0) {
                    check(stage, FOR_CLIENTS);
                }
            }
        }
        String at = " (" + connections + ")";
        ratios.addAll(List.of(
                rounds.rate("Default ÷ bare" + at, DEFAULT, BARE),
                rounds.rate("Default ÷ direct Corretto" + at, DEFAULT, DIRECT_CORRETTO),
                rounds.rate("`spork` ÷ bare" + at, SPORK, BARE),
                rounds.rate("Floor ÷ bare" + at, FLOOR, BARE)));
        FOR_CLIENTS.stream().sorted().forEach(variant -> times.add(rounds.time(CPU + variant.title + at, variant)));
    }

    private void visitors(Stage stage, int count) throws Exception {
        VariantRounds rounds = new VariantRounds();
        stage.show(BARE);
        try (Wrk load = Wrk.pages(stage.url, 64, VISITOR)) {
            Thread.sleep(300);
            // The pool follows demand, which a slow warm-up may not have shown it.
            prime(stage, BURST);
            new CpuMeter(stage, 10, TURN_MILLIS).measure(FOR_VISITORS, count, rounds);
            check(stage, FOR_VISITORS);
        }
        for (ServerVariant variant : List.of(DEFAULT, CORRETTO, BURST, PUBLIC, ASKED, DIRECT)) {
            ratios.add(rounds.rate("A visitor: " + variant.title + " ÷ bare (64)", variant, BARE));
        }
        ratios.add(rounds.rate("A visitor: static file ÷ bare (64)", FILE, BARE_FILE));
        FOR_VISITORS.stream()
                .sorted()
                .forEach(variant -> times.add(rounds.time("A visitor's " + CPU + variant.title, variant)));
    }

    private static void check(Stage stage, List<ServerVariant> variants) throws Exception {
        for (ServerVariant variant : variants) {
            stage.show(variant).check();
        }
    }

    /** A turn's lead outlasts the wait for a quote, so that proofs are answered as fast as they are asked for. */
    private void pagesAndProofs(Stage stage, Path folder, int count, boolean later) throws Exception {
        VariantRounds rounds = new VariantRounds();
        long pages = stage.site(DEFAULT).pages.sum();
        long proofs = stage.endpointRequests.sum();
        for (int round = 0; round < count; round++) {
            List<String> headers = stage.show(DEFAULT).clientHeaders();
            stage.show(BARE);
            try (Wrk load = Wrk.pagesAndProofs(stage.url, 64, headers, folder, later)) {
                Thread.sleep(300);
                new CpuMeter(stage, 250, 400).measure(List.of(BARE, DEFAULT), 1, rounds);
            }
        }
        pages = stage.site(DEFAULT).pages.sum() - pages;
        proofs = stage.endpointRequests.sum() - proofs;
        if (Math.round((double) pages / proofs) != 11) {
            throw new IllegalStateException(pages + " pages came with " + proofs + " requests for proofs");
        }
        String load = later ? "follow-ups after the quote" : "follow-ups that wait";
        ratios.add(rounds.rate("Default with " + load + " ÷ bare (64)", DEFAULT, BARE));
        // The script slows wrk down, and a server that is less busy spends more on a page.
        times.add(rounds.time("Bare Jetty's CPU with " + load, BARE));
        times.add(rounds.time("The filter's CPU with " + load, DEFAULT));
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
        try (Wrk load = Wrk.pages(stage.url, 64, VISITOR)) {
            // Keys follow demand: one epoch sees it and orders them, and a later one lists them.
            RunningSite site = stage.site(ONE_TIME);
            prime(stage, ONE_TIME);
            prime(stage, ONE_TIME);
            VariantRounds rounds = new CpuMeter(stage, 5, TURN_MILLIS / 2)
                    .measure(List.of(ONE_TIME, BARE), count, new VariantRounds());
            ratios.add(rounds.rate("`sporf-one-time` from the pool ÷ bare (64)", ONE_TIME, BARE));
            times.add(rounds.time(CPU + ONE_TIME.title, ONE_TIME));

            stage.show(ONE_TIME).check();
            // Long enough to use up the keys that were made beforehand.
            Thread.sleep(3000);
            long signed = site.stats().signed();
            long pages = site.pages.sum();
            Thread.sleep(1000);
            double share = 100.0 * (site.stats().signed() - signed) / (site.pages.sum() - pages);
            ratios.add(Figure.of("`sporf-one-time`: responses signed under sustained load", "%", share));
        }
    }
}
