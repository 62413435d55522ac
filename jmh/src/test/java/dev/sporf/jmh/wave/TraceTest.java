package dev.sporf.jmh.wave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TraceTest {
    private static IntStream messages(Trace trace) {
        return IntStream.range(0, trace.size()).filter(event -> trace.kind(event) == Trace.Kind.MESSAGE);
    }

    private static List<Long> times(Trace trace) {
        return messages(trace).mapToObj(trace::time).toList();
    }

    @Test
    void pausesFollowThePublishedTable() {
        SplittableRandom random = new SplittableRandom(1);
        long[] pauses =
                LongStream.generate(() -> Trace.pause(random)).limit(100_000).toArray();

        Map.of(.2, 12.0, .5, 45.0, 1.0, 55.0, 2.0, 91.0, 5.0, 95.0, 10.0, 96.8, 20.0, 97.8)
                .forEach((seconds, percent) -> assertThat(LongStream.of(pauses)
                                        .filter(pause -> pause <= seconds * 1e6)
                                        .count()
                                / 1000.0)
                        .isCloseTo(percent, within(0.5)));
    }

    @Test
    void theSeedDecidesTheTrace() {
        assertThat(times(new Trace(1, 100, 6, true)))
                .isEqualTo(times(new Trace(1, 100, 6, true)))
                .isNotEqualTo(times(new Trace(2, 100, 6, true)));
    }

    /** In a steady state, each batch is forced once, so batches are forced as often as they arrive. */
    @Test
    void carriesItsLoadAndTheLoginsBringTheirFullShareOfWork() {
        Trace trace = new Trace(1, 10_000, 6, true);
        boolean[] present = new boolean[trace.conversations];
        long[] login = new long[trace.conversations];
        IntStream.range(0, trace.size())
                .filter(event -> trace.kind(event) == Trace.Kind.LOGIN)
                .forEach(event -> login[trace.conversation(event)] = trace.time(event));
        LongStream.Builder forced = LongStream.builder();
        for (int event = 0; event < trace.size(); event++) {
            int conversation = trace.conversation(event);
            if (trace.kind(event) != Trace.Kind.MESSAGE) {
                present[conversation] = trace.kind(event) == Trace.Kind.LOGIN;
            } else if (present[conversation] || login[conversation] > Math.max(0, trace.time(event))) {
                forced.add(trace.time(event));
            }
        }
        List<Long> arrivals = times(trace).stream().filter(time -> time >= 0).toList();

        assertThat(arrivals.size() / 6.0).isCloseTo(10_000, within(300.0));
        assertThat((double) forced.build().distinct().count()
                        / arrivals.stream().distinct().count())
                .isCloseTo(1, within(0.04));
        assertThat(arrivals.stream().map(time -> time % Trace.BATCH_MICROS).distinct())
                .hasSize(65);
    }
}
