package dev.sporf.jmh.queues;

import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Signs and verifies 100-byte messages through the public API, with futures, encoding and parsing included. Each figure
 * takes turns of a few milliseconds with its baselines in one JVM. A shared machine's speed can halve from one second
 * to the next, which spoils a ratio between two separate runs but not these.
 *
 * <p>JMH runs each group in a new JVM with the serial collector, and a ratio is taken within a round of about a second.
 * Times are for one message.
 *
 * <ul>
 *   <li>The hashing floor is one leaf hash and one node hash: four blocks of SHA-256, which no tree avoids.
 *   <li>BouncyCastle, Tink and Corretto make one signature for each message, with keys decoded once.
 *   <li>Signing uses a manual queue. Batches have 1,021 messages, so that they are not aligned to a power of two,
 *       unless the title says 1,024. Above the floor it pays for the salt, the lock, the signature's array and the
 *       future.
 *   <li>Verifying takes the same batches whole, each before the next arrives, so that each pays for a public-key
 *       operation. It also pays for strict parsing, the cache of nodes and comparing the rest of each path. A
 *       {@code Verifier} takes a quarter of those batches, in order. In the background, a default queue takes the
 *       Merkle ones as fast as one thread submits them. That is elapsed time on two threads, while the floor has one.
 *   <li>Backlog verifying forces one message from each of 1,024 spliced batches in 16 trees. These share little: each
 *       needs its own path and both sides of its splice, nearly 30 hashes.
 *   <li>A lone message is the median of 51, a millisecond apart. It wakes the queue's thread and then the caller, as
 *       handing the same signature to a bare executor does.
 *   <li>A background queue gets four times its capacity, as fast as it takes it. Its 10 ms key sleeps in each call,
 *       with four calls in flight.
 *   <li>A large backlog is a lazy queue's spliced messages, in batches of 50. Its bytes are the live heap's growth.
 * </ul>
 */
public final class QueueSuite implements BenchmarkSuite {
    private static final List<String> LIBRARIES = List.of("BouncyCastle", "Tink", "Corretto");

    private final List<Figure> ratios = new ArrayList<>();
    private final List<Figure> times = new ArrayList<>();

    @Override
    public List<Figure> run(boolean quick) throws RunnerException {
        int forks = quick ? 1 : 3;
        signing(Rounds.run(SigningCost.class, forks, 10, 5, "512m"));
        verifying(Rounds.run(Verifying.class, forks, 7, 5, "512m"));
        threads(Rounds.run(ThreadedQueues.class, 1, 2, quick ? 3 : 7, "512m"));
        backlogs(Rounds.run(LazyBacklogs.class, 1, 1, quick ? 1 : 3, "2500m"));
        ratios.addAll(times);
        return ratios;
    }

    private void signing(Rounds rounds) {
        ratios.add(overFloor(rounds, "Merkle signing"));
        ratios.add(overFloor(rounds, "Spliced signing"));
        faster(rounds, "Merkle signing in 1,024s", "BouncyCastle signing");
        faster(rounds, "Spliced signing in 1,024s", "BouncyCastle signing");
        faster(rounds, "Merkle signing", "Corretto signing");
        ratios.add(rounds.mean("Merkle signing, bytes", ""));
        ratios.add(rounds.mean("Spliced signing, bytes", ""));
        times(rounds, Baselines.FLOOR, "Merkle signing", "Spliced signing");
        LIBRARIES.forEach(library -> times(rounds, library + " signing"));
    }

    private void verifying(Rounds rounds) {
        ratios.add(overFloor(rounds, "Merkle verifying"));
        ratios.add(overFloor(rounds, "Spliced verifying"));
        ratios.add(overFloor(rounds, "Background verifying"));
        faster(rounds, "Merkle verifying", "BouncyCastle verifying");
        faster(rounds, "Spliced verifying", "BouncyCastle verifying");
        faster(rounds, "Merkle verifying", "Corretto verifying");
        faster(rounds, "Spliced verifying", "Corretto verifying");
        for (String scheme : List.of("Merkle", "Spliced")) {
            String turn = scheme + ", by a Verifier";
            ratios.add(rounds.ratio(turn + ": time / the queue's", turn, scheme + " verifying"));
        }
        faster(rounds, "Backlog verifying", "BouncyCastle verifying");
        times(rounds, "Merkle verifying", "Spliced verifying", "Backlog verifying");
        LIBRARIES.forEach(library -> times(rounds, library + " verifying"));
    }

    private void threads(Rounds rounds) {
        String lone = "A lone message";
        String signature = "One signature after a pause";
        ratios.add(rounds.combine(lone + ", beyond one signature", "µs", lone, signature, (a, b) -> a - b));
        ratios.add(rounds.combine(
                "A bare executor, beyond one signature",
                "µs",
                "One signature on another thread",
                signature,
                (a, b) -> a - b));
        faster(rounds, "Background, two threads", "Manual, one thread");
        faster(rounds, "Background, 10 ms key", "Background, one thread");
        times(rounds, lone, signature, "Manual, one thread");
        times(rounds, "Background, one thread", "Background, two threads", "Background, 10 ms key");
    }

    private void backlogs(Rounds rounds) {
        String small = "Backlog of 100,000";
        String large = "Backlog of 1,000,000";
        ratios.add(rounds.ratio(large + " / 100,000: time a message", large, small));
        ratios.add(rounds.ratio(large + " / 100,000: heap a message", large + ", bytes", small + ", bytes"));
        times(rounds, small, large);
        times.add(rounds.mean(large + ", bytes", ""));
    }

    private static Figure overFloor(Rounds rounds, String turn) {
        return rounds.ratio(turn + ": time / the hashing floor", turn, Baselines.FLOOR);
    }

    /** Corretto's provider loads only on Linux for x86-64. Elsewhere its ratios show as none. */
    private void faster(Rounds rounds, String turn, String baseline) {
        String title = turn + ": rate / " + baseline;
        ratios.add(rounds.has(baseline) ? rounds.ratio(title, baseline, turn) : Figure.of(title, "", Double.NaN));
    }

    private void times(Rounds rounds, String... turns) {
        for (String turn : turns) {
            if (rounds.has(turn)) {
                times.add(rounds.mean(turn, "µs"));
            }
        }
    }
}
