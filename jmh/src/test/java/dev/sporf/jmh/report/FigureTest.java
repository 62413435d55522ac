package dev.sporf.jmh.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FigureTest {
    @Test
    void aRowHasTheMedianAndTheRangeInThreeDigits() {
        assertThat(Figure.table(List.of(Figure.of("rate", "×", 50.06, 30, 41, 40))))
                .endsWith("| rate | 40.5 × | 30 to 50.1 |\n");
    }

    @Test
    void whatCouldNotBeMeasuredShowsNoNumber() {
        assertThat(Figure.table(List.of(Figure.of("rate", "", Double.NaN)))).contains("| rate | none |");
    }
}
