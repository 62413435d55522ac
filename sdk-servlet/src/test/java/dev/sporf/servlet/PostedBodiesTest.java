package dev.sporf.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostedBodiesTest {
    private final PostedBodies memory = new PostedBodies(100);
    private final List<PostedBodies.Holder> evicted = new ArrayList<>();

    private void stall() {
        memory.enter(
                new PostedBodies.Holder() {
                    @Override
                    public void evict() {
                        memory.leave(this);
                        evicted.add(this);
                    }
                },
                50);
    }

    @Test
    void newcomersAreTurnedAwayWhileTheContainerStillHoldsARoomfulThatGaveWay() {
        for (int i = 0; i < 4; i++) {
            assertThat(memory.takesNewcomers()).isTrue();
            stall();
        }
        assertThat(evicted).hasSize(2);
        assertThat(memory.takesNewcomers()).isFalse();

        memory.gone(evicted.get(0));
        assertThat(memory.takesNewcomers()).isTrue();
    }
}
