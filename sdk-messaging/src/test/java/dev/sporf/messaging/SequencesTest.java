package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.messaging.StreamState.Standing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SequencesTest {
    private static final StreamId STREAM = new StreamId("alice", "lobby");

    private static Envelope message(int origin, long run, long sequence, long millis) {
        byte[] signed = Envelope.encode(STREAM, new Run.Id(origin, run), sequence, millis, new byte[0]);
        return new Envelope(STREAM, signed, 0, new byte[1]);
    }

    private static StreamState stored(StreamState state) {
        return Sequences.parse(state.toSequences().toString()).open();
    }

    /** The first two rows fit in the text. The others overflow it with gaps, with runs, and with long numbers. */
    @ParameterizedTest
    @CsvSource({
        "1, 200, 0, true",
        "10, 10, 0, true",
        "2, 3000, 0, false",
        "200, 4, 0, false",
        "30, 40, 9007199254000000, false"
    })
    void agreesWithASetOrSaysThatItForgot(int runs, int numbers, long base, boolean fits) {
        Random random = new Random(runs);
        Map<Envelope, Standing> model = new HashMap<>();
        StreamState state = Sequences.NONE.open();
        int forgotten = 0;
        for (int step = 0; step < 3000; step++) {
            int run = 1 + random.nextInt(runs);
            long number = base + 1 + random.nextInt(numbers);
            Envelope message = message(-run / 2, -run, number, number + 10L * run);
            Standing standing = state.standing(message);
            if (standing == Standing.FORGOTTEN) {
                forgotten++;
                continue;
            }
            assertThat(standing).isEqualTo(model.getOrDefault(message, Standing.NEW));
            if (standing == Standing.NEW) {
                state.use(message);
                model.put(message, Standing.UNCONFIRMED);
            }
            if (random.nextBoolean()) {
                state.confirm(message);
                model.put(message, Standing.REPLAY);
            }
            state = step % 3 == 0 ? stored(state) : state;
        }
        assertThat(forgotten == 0).isEqualTo(fits);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, -1})
    void anOutboxsStateReadsBack(int origin) {
        Sequences read = Sequences.parse(Sequences.sent(origin, 214).toString());

        assertThat(read.origin).isEqualTo(origin);
        assertThat(read.highest()).isEqualTo(214);
    }

    @Test
    void aRoundWithAHugeNumberOfGapsKeepsTheNewest() {
        StreamState state = Sequences.NONE.open();
        for (long even = 2; even <= 100_000; even += 2) {
            state.use(message(1, 1, even, 0));
            state.confirm(message(1, 1, even, 0));
        }
        StreamState kept = stored(state);

        assertThat(LongStream.of(1, 2, 99_701, 99_702).mapToObj(n -> kept.standing(message(1, 1, n, 0))))
                .containsExactly(Standing.FORGOTTEN, Standing.FORGOTTEN, Standing.NEW, Standing.REPLAY);
    }

    @Test
    void theFullestTextOfVersion1CanGrow() {
        long first = Envelope.MAX_NUMBER - 400;
        Sequences old = Sequences.parse(LongStream.range(0, 64)
                .mapToObj(i -> (first + 2 * i) + "-" + (first + 2 * i))
                .collect(Collectors.joining(",", "v1:", "")));
        StreamState state = old.open();
        for (int run = 1; run <= 100; run++) {
            state.use(message(0, -run, Envelope.MAX_NUMBER, run));
        }

        assertThat(stored(state).standing(message(0, 0, first, 0))).isIn(Standing.REPLAY, Standing.FORGOTTEN);
        assertThat(state.toSequences().highest()).isEqualTo(Envelope.MAX_NUMBER);
        assertThat(List.of(old.contains(first), old.contains(first + 1))).containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "1-5",
                "v2:1-5",
                "v3:0",
                "v2:-1;1/1/0/0/1-5/",
                "v2:0;1/1/0/0/1-5",
                "v2:0;1/1/0/6/1-5/",
                "v2:0;1/1/0/0//",
                "v2:0;1/A/0/0/1-5/",
                "v2:0;1/2/0/0/1-5/;1/1/0/0/1-5/",
                "v2:0;1/1/0/0/1-5/;1/1/0/0/1-5/",
                "v1:1-5;",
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
