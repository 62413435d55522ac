package dev.sporf.messaging.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A stamp says how many of the numbers before it an audit need not find. */
class LaneTest {
    private final Lane lane = new Lane(UUID.randomUUID(), "orders", 0, true);

    @Test
    void failedSendsAreCounted() {
        lane.answered(lane.next(Transaction.NONE, 0, 0), true);
        lane.answered(lane.next(Transaction.NONE, 0, 0), false);

        assertThat(lane.next(Transaction.NONE, 0, 0))
                .extracting(Stamp::sequence, Stamp::voided, Stamp::transaction)
                .containsExactly(3L, 1L, 0L);
    }

    @Test
    void eachRecordOfAnAbortedTransactionIsCountedOnce() {
        Transaction committed = Transaction.notBegun().next();
        lane.next(committed, 0, 0);
        Transaction aborted = committed.next();
        lane.answered(lane.next(aborted, 0, 0), false);
        lane.answered(lane.next(aborted, 0, 0), true);
        aborted.aborted();

        assertThat(lane.next(aborted.next(), 0, 0))
                .extracting(Stamp::sequence, Stamp::voided, Stamp::transaction)
                .containsExactly(4L, 2L, 3L);
    }
}
