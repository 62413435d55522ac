package dev.sporf.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.node.ReplyBudget;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A client that does not read is a write that has not returned, so these tests send their other replies from within one. */
class ReplyBudgetTest {
    private static final int SMALL = 64 << 10;
    private static final int LARGE = SMALL + 1;

    private final ReplyBudget budget = new ReplyBudget(LARGE);

    private interface Stall {
        void run() throws IOException;
    }

    @Test
    void aStalledLargeReplyTurnsAwayOtherLargeOnesButNoSmallOne() throws IOException {
        int stalled = statusOf(LARGE, () -> {
            assertThat(statusOf(LARGE, () -> {})).isEqualTo(503);
            assertThat(statusOf(SMALL, () -> {})).isEqualTo(200);
        });

        assertThat(stalled).isEqualTo(200);
        assertThat(statusOf(LARGE, () -> {})).isEqualTo(200);
    }

    @Test
    void aClientThatLeavesGivesItsShareBack() throws IOException {
        assertThatIOException()
                .isThrownBy(() -> statusOf(LARGE, () -> {
                    throw new IOException("the client left");
                }));
        assertThat(statusOf(LARGE, () -> {})).isEqualTo(200);
    }

    private int statusOf(int length, Stall stall) throws IOException {
        ServletOutputStream body = new ServletOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
                stall.run();
            }

            @Override
            public void write(int value) throws IOException {
                stall.run();
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {}
        };
        AtomicInteger status = new AtomicInteger();
        Object response = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {HttpServletResponse.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("setStatus")) {
                        status.set((Integer) arguments[0]);
                    }
                    return method.getName().equals("getOutputStream") ? body : null;
                });
        EndpointHandler.send(EndpointReply.binary(new byte[length]), (HttpServletResponse) response, budget);
        return status.get();
    }
}
