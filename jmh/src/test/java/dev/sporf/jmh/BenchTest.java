package dev.sporf.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BenchTest {
    @Test
    void ratiosArePairedByRoundAndJudgedByTheirMedian() {
        var micros = Map.of("ours", List.of(1.0, 4.0, 2.0), "theirs", List.of(50.0, 120.0, 80.0));
        assertThat(new Comparison("t", "ours", "theirs", 40).of(micros).row())
                .containsSubsequence("2.00", "80.00", "40.0", "30.0 - 50.0", "met");
        assertThat(new Comparison("t", "ours", "theirs", 41).of(micros).row()).endsWith("MISSED");
    }

    @Test
    void theBenchmarksPassTheirOwnChecks() {
        assertThatCode(() -> {
                    Signing signing = new Signing();
                    signing.spliced();
                    signing.spliced();
                    signing.checkSample();
                    new Verifying().spliced(new Verifying.SplicedBatches());
                    new Baselines().verifyEach();
                })
                .doesNotThrowAnyException();
    }
}
