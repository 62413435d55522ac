package dev.sporf.jmh.wave;

import dev.sporf.Scheme;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** One scheme's replays, by rising load. Immutable. */
record Curve(Scheme scheme, List<Outcome> outcomes) {
    static final int SECOND_MILLIS = 1000;
    static final int TENTH_MILLIS = 100;

    private static final int FIRST_LOAD = 2_500;
    private static final int LEAST_LOAD = 100;

    /** Doubles the load until the verifier is overloaded, and then narrows down the two limits. */
    static Curve measure(Scheme scheme, IntFunction<Outcome> replay) {
        NavigableMap<Integer, Outcome> runs = new TreeMap<>();
        int load = FIRST_LOAD;
        while (!runs.computeIfAbsent(load, replay::apply).overloaded()) {
            load *= 2;
        }
        load = FIRST_LOAD;
        while (!runs.computeIfAbsent(load, replay::apply).holds(TENTH_MILLIS) && load > LEAST_LOAD) {
            load /= 2;
        }
        narrow(runs, replay, SECOND_MILLIS, 1.1);
        narrow(runs, replay, TENTH_MILLIS, 1.2);
        return new Curve(scheme, List.copyOf(runs.values()));
    }

    /** Bisects until the first load that misses the limit is within {@code factor} of the one below it. */
    private static void narrow(
            NavigableMap<Integer, Outcome> runs, IntFunction<Outcome> replay, int limitMillis, double factor) {
        while (true) {
            int held = held(List.copyOf(runs.values()), limitMillis);
            Integer missed = runs.higherKey(held);
            if (held == 0 || missed == null || missed <= held * factor) {
                return;
            }
            int between = (int) Math.round(Math.sqrt((double) held * missed) / 10) * 10;
            if (between <= held || between >= missed) {
                return;
            }
            runs.put(between, replay.apply(between));
        }
    }

    /** The highest load that holds the limit, as all below it do; or 0. A lucky run above a miss earns nothing. */
    int held(double limitMillis) {
        return held(outcomes, limitMillis);
    }

    private static int held(List<Outcome> outcomes, double limitMillis) {
        return outcomes.stream()
                .takeWhile(outcome -> outcome.holds(limitMillis))
                .mapToInt(Outcome::load)
                .max()
                .orElse(0);
    }

    /** The lowest load that overloaded the verifier. */
    int overload() {
        return outcomes.stream()
                .filter(Outcome::overloaded)
                .findFirst()
                .orElseThrow()
                .load();
    }

    String name() {
        return switch (scheme) {
            case SIMPLE -> "Simple";
            case MERKLE -> "Merkle";
            case SPLICED -> "Spliced";
        };
    }
}
