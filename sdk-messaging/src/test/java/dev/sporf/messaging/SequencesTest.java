package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.messaging.StreamState.Standing;
import java.io.IOException;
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

    private final SequenceStore store = SequenceStore.inMemory();

    private static Envelope message(int origin, long run, long sequence) {
        byte[] signed = Envelope.encode(STREAM, new Run.Id(origin, run), sequence, 0, new byte[0]);
        return new Envelope(STREAM, signed, 0, new byte[1]);
    }

    /** Saves a state as a store of texts would, which refuses one that is too long. */
    private void save(StreamState state) throws IOException {
        Map<StreamId, Sequences> changes = changesOf(state);
        changes.replaceAll((name, row) -> Sequences.parse(row.toString()));
        store.save(changes);
    }

    private StreamState stored(StreamState state) throws IOException {
        save(state);
        return new StreamState(store, STREAM, store.load(STREAM));
    }

    /** The first two rows fit in one text. The others overflow it with gaps, with runs, and with long numbers. */
    @ParameterizedTest
    @CsvSource({"1, 200, 0", "10, 10, 0", "2, 3000, 0", "200, 4, 0", "12, 200, 9007199254000000"})
    void agreesWithASet(int runs, int numbers, long base) throws IOException {
        Random random = new Random(runs);
        Map<Envelope, Standing> model = new HashMap<>();
        Map<Integer, Long> highest = new HashMap<>();
        StreamState state = new StreamState(store, STREAM, store.load(STREAM));
        for (int step = 0; step < 3000; step++) {
            int run = 1 + random.nextInt(runs);
            Envelope message = message(-run / 2, -run, base + 1 + random.nextInt(numbers));
            assertThat(state.admit(message)).isEqualTo(model.getOrDefault(message, Standing.NEW));
            assertThat(state.highest(message.origin()))
                    .isEqualTo(highest.merge(message.origin(), message.sequence(), Math::max));
            model.putIfAbsent(message, Standing.UNCONFIRMED);
            if (step % 5 == 0) {
                save(state);
            }
            if (random.nextBoolean()) {
                state.confirm(message);
                model.put(message, Standing.REPLAY);
            }
            state = step % 3 == 0 ? stored(state) : state;
        }
        state = stored(state);
        for (Map.Entry<Envelope, Standing> each : model.entrySet()) {
            assertThat(state.admit(each.getKey())).isEqualTo(each.getValue());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, -1})
    void anOutboxsStateReadsBack(int origin) {
        Sequences read = Sequences.parse(Sequences.sent(origin, 214).toString());

        assertThat(read.origin).isEqualTo(origin);
        assertThat(read.highest()).isEqualTo(214);
    }

    private StreamState withEvenNumbers(long last) throws IOException {
        StreamState state = new StreamState(store, STREAM, store.load(STREAM));
        for (long even = 2; even <= last; even += 2) {
            state.admit(message(1, 1, even));
            state.confirm(message(1, 1, even));
        }
        return state;
    }

    private static Map<StreamId, Sequences> changesOf(StreamState state) throws IOException {
        Map<StreamId, Sequences> changes = new HashMap<>();
        state.moveChangesTo(changes);
        return changes;
    }

    @Test
    void aRoundWithAHugeNumberOfGapsKeepsThemAll() throws IOException {
        StreamState kept = stored(withEvenNumbers(100_000));

        for (long odd : new long[] {1, 50_001, 99_999}) {
            assertThat(kept.admit(message(1, 1, odd))).isEqualTo(Standing.NEW);
            assertThat(kept.admit(message(1, 1, odd + 1))).isEqualTo(Standing.REPLAY);
        }
    }

    @Test
    void aRowThatWasLostAdmitsNoReplay() throws IOException {
        store.save(Map.of(STREAM, changesOf(withEvenNumbers(1000)).get(STREAM)));
        StreamState state = new StreamState(store, STREAM, store.load(STREAM));

        assertThatThrownBy(() -> state.admit(message(1, 1, 2)))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("lost the row");
    }

    @Test
    void theFullestTextOfVersion1CanGrow() throws IOException {
        long first = Envelope.MAX_NUMBER - 400;
        Sequences old = Sequences.parse(LongStream.range(0, 64)
                .mapToObj(i -> (first + 2 * i) + "-" + (first + 2 * i))
                .collect(Collectors.joining(",", "v1:", "")));
        store.save(Map.of(STREAM, old));
        StreamState state = new StreamState(store, STREAM, store.load(STREAM));
        for (int run = 1; run <= 100; run++) {
            state.admit(message(0, -run, Envelope.MAX_NUMBER));
        }
        state = stored(state);

        assertThat(state.admit(message(0, 0, first))).isEqualTo(Standing.REPLAY);
        assertThat(state.admit(message(0, 0, first + 1))).isEqualTo(Standing.NEW);
        assertThat(store.load(STREAM).highest()).isEqualTo(Envelope.MAX_NUMBER);
        assertThat(List.of(old.contains(first), old.contains(first + 1))).containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "1-5",
                "v2:1-5",
                "v3:0",
                "v2:-1;1/1/0/1-5/",
                "v2:0;1/1/0/1-5",
                "v2:0;1/1/1/1-5/",
                "v2:0;1/1/0//",
                "v2:0;1/A/0/1-5/",
                "v2:0;1/2/0/1-5/;1/1/0/1-5/",
                "v2:0;1/1/0/1-5/;1/1/0/1-5/",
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
