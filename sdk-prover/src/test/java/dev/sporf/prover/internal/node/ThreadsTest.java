package dev.sporf.prover.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    @Test
    void aLoopOutlivesAnErrorButNotAStop() throws InterruptedException {
        CountDownLatch turns = new CountDownLatch(2);
        Thread thread = Threads.every("test", Duration.ofMillis(1), () -> {
            turns.countDown();
            if (turns.getCount() == 1) {
                throw new OutOfMemoryError("pretended");
            }
        });
        thread.start();
        assertThat(turns.await(1, TimeUnit.MINUTES)).isTrue();
        Threads.stop(thread);
        assertThat(thread.isAlive()).isFalse();
    }
}
