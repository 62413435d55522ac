package dev.sporf.cli;

import static dev.sporf.cli.Run.sporf;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SporfTest {
    @Test
    void helpGoesToStdout() {
        Run run = sporf("--help");
        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("Usage: sporf", "Exit status");
    }

    @Test
    void badUsageIsOneLineAndStatusTwo() {
        for (Run run : new Run[] {sporf(), sporf("no\nsuch"), sporf("--nonsense")}) {
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.out()).isEmpty();
            assertThat(run.err()).startsWith("sporf: ").contains("--help").hasLineCount(1);
        }
    }
}
