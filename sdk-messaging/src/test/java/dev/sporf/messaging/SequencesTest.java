package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequencesTest {
    /** Numbers up to 120 cannot have more than 64 gaps; numbers up to 600 do. */
    @ParameterizedTest
    @ValueSource(ints = {10, 120, 600})
    void agreesWithASetAndNeverForgetsANumber(int range) {
        Random random = new Random(range);
        for (int trial = 0; trial < 20; trial++) {
            Set<Long> model = new HashSet<>();
            Sequences used = Sequences.NONE;
            for (int i = 0; i < range; i++) {
                long number = 1L + random.nextInt(range);
                model.add(number);
                used = used.contains(number) ? used : used.with(number, number);

                Set<Long> held = new HashSet<>();
                LongStream.rangeClosed(0, range + 1).filter(used::contains).forEach(held::add);
                assertThat(range <= 120 ? held.equals(model) : held.containsAll(model))
                        .as("%s holds %s", used, model)
                        .isTrue();
                assertThat(Sequences.parse(used.toString())).isEqualTo(used);
            }
        }
    }

    @Test
    void forgetsTheOldestOfSixtyFiveGaps() {
        Sequences used = Sequences.NONE;
        for (long even = 2; even <= 128; even += 2) {
            used = used.with(even, even);
        }
        assertThat(used.contains(1)).isFalse();

        used = used.with(130, 130);
        assertThat(used.toString()).startsWith("v1:1-2,4-4,");

        used = used.with(132, 132);
        assertThat(used.toString()).startsWith("v1:1-4,6-6,");
    }

    @Test
    void theLongestTextFitsItsColumn() {
        Sequences used = Sequences.NONE;
        for (long number = Envelope.MAX_NUMBER - 400; number <= Envelope.MAX_NUMBER; number += 2) {
            used = used.with(number, number);
        }
        assertThat(used.toString().length()).isBetween(2190, Sequences.MAX_TEXT);
        assertThat(Sequences.parse(used.toString()).highest()).isEqualTo(Envelope.MAX_NUMBER);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "1-5",
                "v2:1-5",
                "v1:5",
                "v1:0-5",
                "v1:5-1",
                "v1:1-5,",
                "v1:1-5,6-7",
                "v1:7-8,1-2",
                "v1:01-5",
                "v1:1-+5",
                "v1:1-9007199254740992"
            })
    void refusesDamagedText(String text) {
        assertThatThrownBy(() -> Sequences.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("sequence state");
    }
}
