package dev.sporf.share.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Op;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CallLimitsTest {
    private static final int TRIES = 5000;
    private static final int BURST = 2 * CallLimits.PER_SECOND;

    private final AtomicLong nanos = new AtomicLong();
    private final CallLimits limits = new CallLimits(nanos::get);

    @ParameterizedTest
    @EnumSource
    void onlyCallsForBlocksHaveNoRate(Op op) throws Failure {
        boolean forBlock = op.name().matches(".*BLOCK|ACK");
        assertThat(admitted(op, null)).isEqualTo(forBlock ? TRIES : BURST);
        assertThat(admitted(Op.BLOCK, null)).as("a download that is under way").isEqualTo(TRIES);
    }

    @Test
    void refusalsStopEvenCallsForBlocksUntilTimeHasPassed() throws Failure {
        assertThat(admitted(Op.BLOCK, Failure.Code.DENIED)).isEqualTo(BURST + 1);
        nanos.addAndGet(TimeUnit.SECONDS.toNanos(3));
        assertThat(admitted(Op.ACK, Failure.Code.BAD_PROOF)).isEqualTo(BURST / CallLimits.BAD_PROOF_CALLS + 1);
    }

    @Test
    void aNetworkHoldsOnlySoManyThreads() throws Failure {
        CallLimits.Visit first = limits.enter("[2001:db8:1::1]");
        for (int i = 1; i < CallLimits.AT_ONCE; i++) {
            limits.enter("2001:db8:1:" + i + "::1");
        }
        assertThatThrownBy(() -> limits.enter("2001:db8:1::2")).hasMessageContaining("calls open already");
        limits.enter("2001:db8:2::1").close();
        first.close();
        limits.enter("2001:db8:1::2").close();
    }

    /** How many calls get in, if each ends in this refusal, or in none. */
    private int admitted(Op op, Failure.Code refusal) throws Failure {
        int count = 0;
        for (int i = 0; i < TRIES; i++) {
            CallLimits.Visit visit = limits.enter("192.0.2.1");
            try (visit) {
                visit.admit(op);
                count++;
                if (refusal != null) {
                    throw refusal.because("refused");
                }
            } catch (Failure e) {
                visit.refused(e);
            }
        }
        return count;
    }
}
