package dev.sporf.jmh.wave;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.Scheme;
import dev.sporf.jmh.report.Figure;
import org.junit.jupiter.api.Test;

class WaveTest {
    /** Real signatures, on a pretend processor where only public-key operations take time. */
    private static Outcome replay(Scheme scheme, int millisEach) {
        return new Replay(scheme, 1, 100, 7).run(queue -> queue.stats().publicKeyOperations() * millisEach * 1_000_000);
    }

    @Test
    void theClockChargesEachOperation() {
        Outcome run = replay(Scheme.SIMPLE, 1);

        assertThat(run.overloaded()).isFalse();
        // About 100, but a replay this small has only some twenty logins.
        assertThat(run.checks()).isBetween(50.0, 200.0);
        assertThat(run.busy()).isBetween(run.checks() / 1001, run.checks() / 999);
        assertThat(run.p50Millis()).isBetween(1.0, run.p90Millis());
        assertThat(run.p99Millis()).isBetween(run.p90Millis(), 100.0);
        assertThat(run.watched()).isBetween(0.35, 0.65);
    }

    @Test
    void splicesCarryALoadThatOverloadsMerkleSignatures() {
        assertThat(replay(Scheme.MERKLE, 14).overloaded()).isTrue();
        assertThat(replay(Scheme.SPLICED, 14).holds(1000)).isTrue();
    }

    /** A verifier whose latency reaches 100 ms at one load, and which gives out at another. */
    private static Curve curve(Scheme scheme, int tenthAt, int capacity) {
        return Curve.measure(
                scheme, load -> new Outcome(scheme, load, load > capacity, 1, 2, load > tenthAt ? 500 : 50, 0.5, 9, 1));
    }

    @Test
    void theSearchFindsBothLimitsFromBelow() {
        Curve curve = curve(Scheme.SPLICED, 1_000, 33_000);

        assertThat(curve.held(100)).isBetween(833, 1_000);
        assertThat(curve.held(1000)).isBetween(30_000, 33_000);
        assertThat(curve.overload()).isBetween(33_001, 36_300);
        assertThat(curve(Scheme.MERKLE, 0, 0).held(1000)).isZero();
    }

    @Test
    void reportsBothRatios() {
        Report report = new Report(
                curve(Scheme.SIMPLE, 2_500, 2_500),
                curve(Scheme.MERKLE, 5_000, 5_000),
                curve(Scheme.SPLICED, 10_000, 20_000));

        assertThat(Figure.table(report.figures())).containsSubsequence("1 s | 4 ×", "100 ms | 2 ×");
    }
}
