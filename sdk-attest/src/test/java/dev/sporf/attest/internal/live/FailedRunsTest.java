package dev.sporf.attest.internal.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.Cause;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.attest.testing.Scenario;
import dev.sporf.attest.testing.TestNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailedRunsTest {
    private static final Instant NOW = Instant.ofEpochMilli(Scenario.NOW);

    private final Rejection finding = new Rejection(Cause.UNAPPROVED_SOFTWARE, "intruder");
    private final FailedRuns runs = new FailedRuns(1, Duration.ofSeconds(70));

    private static Epoch epoch(String run, long clock) {
        Scenario scenario = new Scenario();
        scenario.web.run = new Run(scenario.web.run.node(), scenario.web.run.boot(), Id.of(TestNode.bytes(run, 8)));
        scenario.web.clock = clock;
        return ((Inclusion) scenario.play().answer()).epoch();
    }

    @Test
    void anEarlierFindingDoesNotReplaceALaterOne() throws Exception {
        runs.add(epoch("a", 9), List.of(), finding, NOW);
        runs.add(epoch("a", 1), List.of(), finding, NOW);
        assertThatThrownBy(() -> runs.requireNoneSince(epoch("a", 9), List.of()))
                .isSameAs(finding);
        runs.requireNoneSince(epoch("a", 10), List.of());
    }

    @Test
    void whenFullItForgetsNothingThatMattersAndSaysSo() throws Exception {
        runs.add(epoch("a", 1), List.of(), finding, NOW);
        assertThat(runs.isComplete(NOW)).isTrue();

        runs.add(epoch("b", 1), List.of(), finding, NOW);
        assertThatThrownBy(() -> runs.requireNoneSince(epoch("a", 1), List.of()))
                .isSameAs(finding);
        assertThat(runs.isComplete(NOW.plusSeconds(70))).isFalse();

        runs.add(epoch("c", 1), List.of(), finding, NOW.plusSeconds(71));
        assertThat(runs.isComplete(NOW.plusSeconds(71))).isTrue();
        assertThatThrownBy(() -> runs.requireNoneSince(epoch("c", 1), List.of()))
                .isSameAs(finding);
    }
}
