package dev.sporf.attest.internal.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetriesTest {
    @Test
    void thereAreEightButNoneAfterTheDeadline() {
        assertThat(Stream.iterate(Retries.within(Duration.ofHours(1)), Retries::remain, Retries::next))
                .hasSize(8);
        assertThat(Retries.within(Duration.ZERO).remain()).isFalse();
    }

    @Test
    void pausesDifferEnoughForOneAskerToOvertakeAnother() {
        assertThat(LongStream.generate(Retries::pauseNanos).limit(1000).map(nanos -> nanos / 1_000_000))
                .allMatch(millis -> millis >= 0 && millis < 200)
                .anyMatch(millis -> millis < 50)
                .anyMatch(millis -> millis > 150);
    }
}
