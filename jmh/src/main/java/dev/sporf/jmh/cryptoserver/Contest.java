package dev.sporf.jmh.cryptoserver;

import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The same work done locally and remotely, in turns that are too short for the host's speed to drift. */
record Contest(String title, String unit, int operationsInTurn, Turn local, Turn remote) {
    private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

    interface Turn {
        void run() throws Exception;
    }

    /** Returns both rates, and their ratio. */
    List<Figure> run(int warmUps, int rounds) throws Exception {
        System.err.println("cryptoserver: " + title);
        List<Double> localRates = new ArrayList<>();
        List<Double> remoteRates = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        for (int round = -warmUps; round < rounds; round++) {
            long localNanos = 0;
            long remoteNanos = 0;
            double operations = 0;
            while (localNanos + remoteNanos < ROUND_NANOS) {
                localNanos += time(local);
                remoteNanos += time(remote);
                operations += operationsInTurn;
            }
            if (round >= 0) {
                localRates.add(operations * 1e9 / localNanos);
                remoteRates.add(operations * 1e9 / remoteNanos);
                ratios.add((double) localNanos / remoteNanos);
            }
        }
        return List.of(
                Figure.of(title + ": remote over local", "×", ratios),
                Figure.of(title + ": local", unit, localRates),
                Figure.of(title + ": remote", unit, remoteRates));
    }

    private static long time(Turn turn) throws Exception {
        long start = System.nanoTime();
        turn.run();
        return System.nanoTime() - start;
    }
}
