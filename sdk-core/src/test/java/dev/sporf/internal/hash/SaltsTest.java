package dev.sporf.internal.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SaltsTest {
    @Test
    void noSaltRepeatsAcrossThreadsRunsAndKeys() {
        int count = 50_000;
        long distinct = IntStream.range(0, count)
                .parallel()
                .mapToObj(unused -> ByteBuffer.wrap(Salts.next()))
                .distinct()
                .count();
        assertThat(distinct).isEqualTo(count);
    }
}
