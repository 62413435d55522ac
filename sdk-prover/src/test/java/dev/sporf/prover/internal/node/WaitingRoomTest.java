package dev.sporf.prover.internal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.wire.Answer.Unproved;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WaitingRoomTest {
    private static final Duration NEVER = Duration.ofDays(1);

    @Test
    void noWakeIsMissedWhetherItComesDuringTheFirstLookOrAfterIt() {
        try (WaitingRoom room = new WaitingRoom("test", NEVER, NEVER)) {
            var staying = room.answerOrAwait(() -> Unproved.NOT_YET);
            for (int i = 0; i < 200; i++) {
                boolean during = i % 2 == 0;
                AtomicInteger epoch = new AtomicInteger();
                Runnable quote = () -> {
                    epoch.incrementAndGet();
                    room.wake();
                };
                var answer = room.answerOrAwait(() -> {
                    boolean ready = epoch.get() > 0;
                    if (during && !ready) {
                        quote.run();
                    }
                    return ready ? Unproved.EXPIRED : Unproved.NOT_YET;
                });
                if (!during) {
                    quote.run();
                }
                assertThat(answer.join()).isEqualTo(Unproved.EXPIRED);
            }
            assertThat(staying).isNotDone();
        }
    }

    @Test
    void aRequestInAnEmptyRoomRunsOutOfTimeWithNoWake() {
        try (WaitingRoom room = new WaitingRoom("test", Duration.ofMillis(1), Duration.ofMillis(5))) {
            for (int i = 0; i < 20; i++) {
                assertThat(room.answerOrAwait(() -> Unproved.NOT_YET).join()).isEqualTo(Unproved.NOT_YET);
            }
        }
    }

    @Test
    @Timeout(60)
    void anErrorFailsOneRequestAndNotTheRoom() throws Exception {
        try (WaitingRoom room = new WaitingRoom("test", NEVER, NEVER)) {
            var failed = room.await(() -> {
                throw new OutOfMemoryError("a test's");
            });
            assertThatThrownBy(failed::get).hasCauseInstanceOf(OutOfMemoryError.class);
            assertThat(room.await(() -> Unproved.EXPIRED).get()).isEqualTo(Unproved.EXPIRED);
        }
    }
}
