package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The short form: the same mutations in every run, under a small heap. bin/fuzz is the long one. */
class FuzzTest {
    static final int INPUTS = 100;

    static List<Target> targets() {
        return List.of(Target.values());
    }

    /** The time limit is the oracle for a hang. */
    @ParameterizedTest
    @MethodSource("targets")
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void survivesMutations(Target target) throws Exception {
        for (Parser parser : target.parsers()) {
            assertThat(parser.seeds.stream().anyMatch(seed -> parser.judge(seed).accepted()))
                    .as("%s accepts a seed", parser.name)
                    .isTrue();
            Mutator mutator = new Mutator(parser.seeds, 1);
            for (int i = 0; i < INPUTS; i++) {
                byte[] input = mutator.next();
                try {
                    parser.judge(input);
                } catch (AssertionError e) {
                    throw parser.failure(input, e);
                }
            }
        }
    }

    @Test
    void judgesTheRegressions() throws Exception {
        for (Regression known : Regression.all()) {
            assertThat(known.parser().judge(known.input()).accepted())
                    .as(known.name())
                    .isEqualTo(known.isAccepted());
        }
    }

    @Test
    void theOraclesNoticeFaults() {
        List<byte[]> seeds = List.of(Parts.join("signed"));
        Parser credulous = new Parser("credulous", seeds, input -> new String(input, UTF_8)).authenticates();
        assertThat(credulous.judge(seeds.get(0)).accepted()).isTrue();
        assertThatThrownBy(() -> credulous.judge(Parts.join("forged"))).hasMessage("false acceptance: forged");

        Parser lenient = Parser.canonical("lenient", seeds, input -> Arrays.copyOf(input, 6));
        assertThatThrownBy(() -> lenient.judge(Parts.join("signed, and more"))).hasMessageContaining("other bytes");

        Parser careless = new Parser("careless", seeds, input -> input[5]).refusesWith(RuntimeException.class);
        assertThatThrownBy(() -> careless.judge(new byte[0])).hasMessage("crash in careless");
    }

    @Test
    void foldingRestoresASeed() throws IOException {
        byte[] seed = Samples.read("web/evidence.json");
        assertThat(new String(Folding.unfold(seed), ISO_8859_1)).contains("sporf/proofs");
        assertThat(Folding.fold(Folding.unfold(seed))).isEqualTo(seed);
    }
}
