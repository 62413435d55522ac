package dev.sporf.cryptoserver.internal.backend;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.TWO;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.cryptoserver.internal.backend.FaultyBackend.Fault;
import dev.sporf.cryptoserver.internal.server.Trial;
import dev.sporf.cryptoserver.internal.wire.Algorithm;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DispatcherTest {
    private static final Operation FOUR = new Power(TWO, TWO, TEN);
    private static final Duration FOR_EVER = Duration.ofHours(1);

    @TempDir
    static Path dir;

    private final FaultyBackend bad = new FaultyBackend("bad");
    private final FaultyBackend good = new FaultyBackend("good");
    private final BlockingQueue<Boolean> health = new LinkedBlockingQueue<>();
    private Dispatcher dispatcher;
    private HeldKey key;

    @BeforeAll
    static void makeKeys() throws Exception {
        Trial.write(dir, List.of());
    }

    private void start(double check, Duration patience, Backend... backends) throws Exception {
        key = HeldKey.fromFile(dir.resolve("raw.key"), null, false, List.of(backends));
        dispatcher = new Dispatcher(
                List.of(backends), List.of(key), new Dispatcher.Settings(8, check, patience), health::add);
    }

    @AfterEach
    void stop() {
        dispatcher.close();
        bad.proceed.release(1000);
        good.proceed.release(1000);
    }

    private CompletableFuture<List<BigInteger>> submit(String client, int count, Operation operation) {
        return dispatcher
                .submit(client, count, nCopies(count, operation))
                .thenApply(results -> results.stream().map(BigInteger::new).toList());
    }

    /** Ties up the worker of {@code backend}, which must be the only one that is free. */
    private CompletableFuture<?> occupy(FaultyBackend backend) {
        backend.fault = Fault.STALLS;
        CompletableFuture<?> call = submit("filler", 1, FOUR);
        backend.entered.acquireUninterruptibly();
        backend.fault = Fault.NONE;
        return call;
    }

    @Test
    void anArrayIsSplitAcrossBackEnds() throws Exception {
        start(0, FOR_EVER, bad, good);
        bad.fault = Fault.STALLS;
        good.fault = Fault.STALLS;
        var call = submit("a", 2, FOUR);
        bad.entered.acquire();
        good.entered.acquire();
        bad.proceed.release();
        good.proceed.release();
        assertThat(call.join()).isEqualTo(nCopies(2, BigInteger.valueOf(4)));
    }

    @ParameterizedTest
    @EnumSource(names = {"THROWS", "LIES", "STALLS"})
    void aFailingBackEndIsSetAsideAndItsWorkRetried(Fault fault) throws Exception {
        start(0, fault == Fault.STALLS ? Duration.ofMillis(100) : FOR_EVER, bad, good);
        bad.isDevice = true;
        bad.fault = fault;
        good.fault = Fault.STALLS;
        var call = submit("a", 8, RsaKey.held(key).root(ONE));
        assertThat(health.take()).isTrue();
        if (fault == Fault.STALLS) {
            bad.entered.acquire(); // The watchdog may be there first.
        }
        int calls = bad.calls.get();
        good.proceed.release(1000);
        assertThat(call.join()).isEqualTo(nCopies(8, ONE));
        assertThat(submit("a", 8, RsaKey.held(key).root(ONE)).join()).isEqualTo(nCopies(8, ONE));
        assertThat(bad.calls).hasValue(calls);
    }

    @Test
    void noWrongRsaSignatureLeavesAndTheBackEndReturns() throws Exception {
        start(0, Duration.ofMillis(100), bad);
        bad.fault = Fault.LIES;
        Operation signing = new Signing(key, Algorithm.RSA_256, () -> new byte[1]);
        assertThatThrownBy(submit("a", 1, signing)::join).hasMessageContaining("UNAVAILABLE: no back end in service");
        assertThat(List.of(health.take(), health.take())).containsExactly(false, true);

        // The fraction is 0, but a back end that has lied is checked from then on.
        assertThatThrownBy(submit("a", 1, FOUR)::join).hasMessageContaining("UNAVAILABLE");
        assertThat(List.of(health.take(), health.take())).containsExactly(false, true);
        bad.fault = Fault.NONE;
        assertThat(submit("a", 1, signing).join()).hasSize(1);
    }

    @Test
    void aBackEndThatLiesInItsTrialIsCheckedFromThenOn() throws Exception {
        start(0, Duration.ofMillis(100), bad);
        bad.fault = Fault.LIES;
        // A client's key convicts nobody, so only the trial that follows shows the fault.
        RsaKey own = RsaKey.supplied(
                ONE.shiftLeft(521).subtract(ONE), ONE.shiftLeft(607).subtract(ONE), BigInteger.valueOf(65537));
        assertThat(submit("a", 1, own.root(TEN))
                        .handle((results, failure) -> failure)
                        .join())
                .isNotNull();
        assertThat(List.of(health.take(), health.take())).containsExactly(false, true);
        assertThatThrownBy(submit("a", 1, FOUR)::join).hasMessageContaining("UNAVAILABLE");
    }

    @Test
    void aDeviceGetsNoClientsKeyWithALongFactor() throws Exception {
        start(0, FOR_EVER, bad, good);
        bad.isDevice = true;
        BigInteger e = BigInteger.valueOf(65537);
        BigInteger small = ONE.shiftLeft(521).subtract(ONE);
        assertThat(RsaKey.supplied(small, ONE.shiftLeft(2048).subtract(ONE), e)
                        .root(TEN)
                        .runsOn(bad))
                .isTrue();
        assertThat(RsaKey.supplied(ONE.shiftLeft(2048).add(ONE), small, e)
                        .root(TEN)
                        .runsOn(bad))
                .isFalse();

        RsaKey slow = RsaKey.supplied(small, ONE.shiftLeft(2203).subtract(ONE), e);
        int calls = bad.calls.get();
        assertThat(submit("a", 8, slow.root(ONE)).join()).isEqualTo(nCopies(8, ONE));
        assertThat(bad.calls).hasValue(calls);
        assertThat(health).isEmpty();
    }

    @Test
    void theChosenFractionIsCheckedOnAnotherBackEnd() throws Exception {
        start(0.25, FOR_EVER, bad, good);
        for (int i = 0; i < 500; i++) {
            submit("a", 8, FOUR).join();
        }
        assertThat(bad.calls.get() + good.calls.get()).isBetween(4800, 5200);
        assertThat(health).isEmpty();
    }

    @Test
    void aCheckFindsTheLiarWhetherItComputesOrChecks() throws Exception {
        start(1, FOR_EVER, bad, good);
        bad.fault = Fault.LIES;
        assertThat(submit("a", 8, FOUR).join()).isEqualTo(nCopies(8, BigInteger.valueOf(4)));
        assertThat(health).isNotEmpty().containsOnly(true);
    }

    @Test
    void clientsTakeTurnsAndHaveTheirOwnBounds() throws Exception {
        start(0, FOR_EVER, good);
        var filler = occupy(good);
        var greedy = submit("greedy", 8, FOUR);
        assertThatThrownBy(() -> submit("greedy", 1, FOUR).join()).hasMessageContaining("at most 8 operations");
        var modest = submit("modest", 1, FOUR);
        good.fault = Fault.STALLS;
        good.proceed.release(3);
        assertThat(modest.join()).hasSize(1);
        assertThat(filler).isCompleted();
        assertThat(greedy).isNotDone();
        dispatcher.close();
        assertThatThrownBy(greedy::join).hasMessageContaining("UNAVAILABLE");
    }

    @Test
    void cancellingDropsTheWorkAndFreesTheRoom() throws Exception {
        start(0, FOR_EVER, good);
        var unused = occupy(good);
        int calls = good.calls.get();
        dispatcher.submit("a", 8, nCopies(8, FOUR)).cancel(false);
        var next = submit("a", 2, FOUR);
        good.proceed.release();
        assertThat(next.join()).hasSize(2);
        assertThat(good.calls).hasValue(calls + 2);
    }
}
