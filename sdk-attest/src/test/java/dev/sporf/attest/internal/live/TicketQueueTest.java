package dev.sporf.attest.internal.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TicketQueueTest {
    @Test
    void eachOfTheTwoNewestEpochsHasItsOwnRequest() {
        assertThat(requests(7, 7, 8, 8, 9)).containsExactly(List.of(7, 7), List.of(8, 8), List.of(9));
    }

    @Test
    void aBacklogOfQuotedEpochsLeavesAtOnce() {
        assertThat(requests(1, 2, 3, 4, 5, 6)).containsExactly(List.of(1, 2, 3, 4), List.of(5), List.of(6));
    }

    @Test
    void aLateTicketOrOneWithoutAHintLeavesWithItsNeighbours() {
        assertThat(requests(8, 7, 0, 8, 9)).containsExactly(List.of(8, 7, 0, 8), List.of(9));
        assertThat(requests(0, 7, 7)).containsExactly(List.of(0, 7, 7));
        assertThat(requests(0, 0, 0)).containsExactly(List.of(0, 0, 0));
    }

    @Test
    void anOldHintAtTheEndCannotMultiplyTheRequests() {
        assertThat(requests(1, 2, 3, 4, 5, 6, 7, 8, 1)).hasSize(3);
    }

    @Test
    void aRequestHoldsAtMost256Tickets() {
        assertThat(requests(new int[300])).extracting(List::size).containsExactly(256, 44);
    }

    private static List<List<Integer>> requests(int... sequences) {
        TicketQueue<Integer> queue = new TicketQueue<>();
        for (int sequence : sequences) {
            queue.add(sequence, sequence);
        }
        return Stream.generate(queue::take).takeWhile(batch -> !batch.isEmpty()).toList();
    }
}
