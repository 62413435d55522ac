package dev.sporf.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The short form for JavaScript. It needs Node 20, so it is outside the default run. */
@Tag("node")
class ComparisonTest {
    @Test
    void javaAndJavaScriptAgree() throws Exception {
        int compared = 0;
        try (Comparison comparison = new Comparison()) {
            for (Regression known : Regression.all()) {
                if (known.parser().question == null) {
                    continue; // JavaScript has no such parser.
                }
                assertThat(comparison.compare(known.parser(), known.input()).accepted())
                        .as(known.name())
                        .isEqualTo(known.isAccepted());
            }
            for (Target target : Target.values()) {
                for (Parser parser : target.parsers()) {
                    Mutator mutator = new Mutator(parser.seeds, 2);
                    for (int i = 0; parser.question != null && i < FuzzTest.INPUTS; i++, compared++) {
                        comparison.compare(parser, mutator.next());
                    }
                }
            }
        }
        assertThat(compared).isPositive();
    }
}
