package dev.sporf.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.concurrent.Callable;

final class Eventually {
    private Eventually() {}

    static void holds(String what, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plusSeconds(60);
        while (!condition.call()) {
            assertThat(Instant.now()).as("the time until " + what).isBefore(deadline);
            Thread.sleep(5);
        }
    }
}
