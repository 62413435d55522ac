package dev.sporf.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class HoldTimerTest {
    @Test
    @Timeout(60)
    void holdsStillEndAfterAnErrorOnTheTimersThread() throws Exception {
        CompletableFuture<Thread> failed = new CompletableFuture<>();
        CompletableFuture<Boolean> later = new CompletableFuture<>();
        try (HoldTimer timer = HoldTimer.start()) {
            timer.start(
                    new HoldTimer.Waiter() {
                        @Override
                        public void timeUp() {
                            failed.complete(Thread.currentThread());
                            throw new OutOfMemoryError("pretended");
                        }

                        @Override
                        public boolean mayBlock() {
                            return false;
                        }
                    },
                    0);
            assertThat(failed.get().getName()).contains("hold-timer");

            timer.start(() -> later.complete(true), 0);
            assertThat(later.get()).isTrue();
        }
    }
}
