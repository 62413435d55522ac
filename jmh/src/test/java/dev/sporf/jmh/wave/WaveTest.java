package dev.sporf.jmh.wave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.Scheme;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    void writesItsFiguresBetweenTheMarksAndSaysWhenTheBarIsMissed(@TempDir Path folder) throws Exception {
        Path page = Files.writeString(
                folder.resolve("page.md"), "before\n" + Wave.BEGIN + "\nstale\n" + Wave.END + "\nafter");
        Curve simple = curve(Scheme.SIMPLE, 2_500, 2_500);
        Curve merkle = curve(Scheme.MERKLE, 5_000, 5_000);

        Wave.write(new Report(simple, merkle, curve(Scheme.SPLICED, 10_000, 20_000), ""), page);
        assertThat(Files.readString(page))
                .containsSubsequence("before", "**4.0 times**", "4: met", "**2.0 times**", "after")
                .doesNotContain("stale");

        Report missed = new Report(simple, merkle, curve(Scheme.SPLICED, 5_000, 10_000), "");
        Wave.write(missed, page);
        assertThat(Files.readString(page)).contains("4: missed").doesNotContain("4: met");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(folder.resolve("wave.svg").toFile())
                        .getElementsByTagName("polyline")
                        .getLength())
                .isEqualTo(3);

        Files.writeString(page, "no marks");
        assertThatThrownBy(() -> Wave.write(missed, page)).hasMessageContaining("has no lines");
    }

    @Test
    void theManualHasTheMarks() throws Exception {
        assertThat(Files.readString(Path.of(System.getProperty("sporf.root"), "docs/performance.md")))
                .containsSubsequence(Wave.BEGIN, Wave.END);
    }
}
