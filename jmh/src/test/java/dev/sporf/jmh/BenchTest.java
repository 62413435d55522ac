package dev.sporf.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import org.junit.jupiter.api.Test;

class BenchTest {
    @Test
    void ratiosArePairedByRoundAndJudgedByTheirMedian() {
        var micros = List.of(new Comparison.Round(1, 50), new Comparison.Round(4, 120), new Comparison.Round(2, 80));
        assertThat(new Comparison("t", "b", 40).of(micros).row())
                .containsSubsequence("2.00", "80.00", "40.0", "30.00 - 50.00", "met");
        assertThat(new Comparison("t", "b", 41).of(micros).row()).endsWith("MISSED");
    }

    @Test
    void theBenchmarksPassTheirOwnChecks() {
        assertThatCode(() -> {
                    Signing signing = new Signing();
                    signing.spliced();
                    signing.spliced();
                    signing.checkSample();
                    new Verifying.SplicedBatches().verify();
                    new Baselines().verifyEach();
                })
                .doesNotThrowAnyException();
    }
}
