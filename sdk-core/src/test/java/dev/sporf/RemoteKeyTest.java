package dev.sporf;

import static dev.sporf.KeyChecks.CONTEXT;
import static dev.sporf.KeyChecks.MESSAGE;
import static dev.sporf.KeyChecks.assertSigns;
import static dev.sporf.KeyChecks.sign;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemoteKeyTest {
    private final SigningKey local = SigningKey.generate();
    private final AtomicInteger calls = new AtomicInteger();

    private RemoteKey.Builder remote(RemoteKey.Call call) {
        return RemoteKey.builder(local.verifyingKey(), data -> {
            calls.incrementAndGet();
            return call.sign(data);
        });
    }

    @Test
    void severalBatchesAreInFlightAndAnswersKeepTheirOrder() throws Exception {
        BlockingQueue<Runnable> pending = new LinkedBlockingQueue<>();
        SigningKey key = remote(data -> {
                    CompletableFuture<byte[]> answer = new CompletableFuture<>();
                    pending.add(() -> answer.complete(local.sign(data).join()));
                    return answer;
                })
                .concurrency(3)
                .callTimeout(Duration.ofMinutes(1))
                .build();
        List<Integer> order = new ArrayList<>();
        List<Runnable> answers = new ArrayList<>();
        try (SignQueue queue = SignQueue.builder(key, CONTEXT).build()) {
            for (int i = 0; i < 3; i++) {
                int number = i;
                var unused = queue.submit(MESSAGE).thenRun(() -> order.add(number));
                answers.add(0, pending.take());
            }
            answers.forEach(Runnable::run);
        }
        assertThat(order).containsExactly(0, 1, 2);
        assertThat(calls).hasValue(3);
    }

    @Test
    void theWrongKeyFailsTheBatchAndIsNotAskedAgain() {
        SigningKey key = remote(SigningKey.generate()::sign).build();
        assertThatThrownBy(() -> sign(key))
                .hasCauseInstanceOf(SigningException.class)
                .hasMessageContaining("does not match the public key " + local.verifyingKey());
        assertThat(calls).hasValue(1);
    }

    @Test
    void ecdsaMayAnswerInEitherForm() {
        SigningKey ec = SigningKey.generate(KeyAlgorithm.ECDSA_P256);
        RemoteKey.Call inDer = data -> ec.sign(data)
                .thenApply(raw -> ReferenceKey.der(new BigInteger(1, raw, 0, 32), new BigInteger(1, raw, 32, 32)));
        assertSigns(RemoteKey.builder(ec.verifyingKey(), ec::sign).build(), ec.verifyingKey());
        assertSigns(RemoteKey.builder(ec.verifyingKey(), inDer).build(), ec.verifyingKey());
        for (byte[] junk : List.of(new byte[0], new byte[64], new byte[] {0x30, 0x00})) {
            SigningKey key = RemoteKey.builder(ec.verifyingKey(), data -> completedFuture(junk))
                    .build();
            assertThatThrownBy(() -> sign(key)).hasMessageContaining("does not match");
        }
    }

    @Test
    void retriesAreBounded() {
        RemoteKey.Call failsTwice = data -> switch (calls.get()) {
            case 1 -> throw new IOException("unreachable");
            case 2 -> failedFuture(new IOException("throttled"));
            default -> local.sign(data);
        };
        assertSigns(remote(failsTwice).build(), local.verifyingKey());
        assertThat(calls.getAndSet(0)).isEqualTo(3);

        SigningKey impatient = remote(failsTwice).retries(1).build();
        assertThatThrownBy(() -> sign(impatient)).hasMessageContaining("throttled");
        assertThat(calls).hasValue(2);
        assertSigns(impatient, local.verifyingKey());
    }

    @Test
    void aSilentCallIsCancelledAndRepeated() {
        CompletableFuture<byte[]> silence = new CompletableFuture<>();
        SigningKey key = remote(data -> calls.get() == 1 ? silence : local.sign(data))
                .callTimeout(Duration.ofSeconds(1))
                .build();
        assertSigns(key, local.verifyingKey());
        assertThatThrownBy(silence::join).isInstanceOf(CancellationException.class);
    }

    /** A lower bound on time, which a slow machine can only exceed. */
    @Test
    void theCapCountsEveryCallerAndEveryRetry() {
        SigningKey key = remote(
                        data -> calls.get() == 1 ? failedFuture(new IOException("throttled")) : local.sign(data))
                .maxCallsPerSecond(10)
                .build();
        long start = System.nanoTime();
        Stream.generate(() -> key.sign(MESSAGE)).limit(6).toList().forEach(CompletableFuture::join);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isGreaterThanOrEqualTo(Duration.ofMillis(100).multipliedBy(calls.get() - 1));
        assertThat(remote(local::sign).maxCallsPerSecond(2).build().concurrency())
                .isEqualTo(2);
    }

    @Test
    void aRequestThatFindsNoCallFreeIsShed() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        SigningKey key = remote(data -> {
                    entered.countDown();
                    release.await();
                    return local.sign(data);
                })
                .concurrency(1)
                .callTimeout(Duration.ofMinutes(1))
                .maxWait(Duration.ofSeconds(2))
                .build();
        CompletableFuture<byte[]> first = key.sign(MESSAGE);
        entered.await();
        assertThatThrownBy(key.sign(MESSAGE)::join).hasMessageContaining("had no call free");
        release.countDown();
        assertThat(first.join()).hasSize(64);
        assertThat(calls).hasValue(1);
    }

    @Test
    void wrongSettingsAreNamed() {
        RemoteKey.Builder builder = remote(local::sign);
        assertThatThrownBy(() -> builder.concurrency(0)).hasMessageContaining("concurrency");
        assertThatThrownBy(() -> builder.maxCallsPerSecond(0)).hasMessageContaining("maxCallsPerSecond");
        assertThatThrownBy(() -> builder.retries(-1)).hasMessageContaining("retries");
        assertThatThrownBy(() -> builder.callTimeout(Duration.ZERO)).hasMessageContaining("callTimeout");
    }

    @Test
    void aCallThatBlocksIsInterruptedAndRepeated() throws Exception {
        CountDownLatch interrupted = new CountDownLatch(1);
        SigningKey key = remote(data -> {
                    if (calls.get() == 1) {
                        try {
                            new CountDownLatch(1).await();
                        } finally {
                            interrupted.countDown();
                        }
                    }
                    return local.sign(data);
                })
                .concurrency(1)
                .callTimeout(Duration.ofSeconds(1))
                .build();
        assertSigns(key, local.verifyingKey());
        interrupted.await();
    }

    @Test
    void callsThatIgnoreTheInterruptAreBoundedAndTheKeyOutlivesThem() {
        CompletableFuture<Boolean> service = new CompletableFuture<>();
        SigningKey key = remote(data -> {
                    service.join();
                    return local.sign(data);
                })
                .concurrency(1)
                .retries(0)
                .callTimeout(Duration.ofMillis(50))
                .build();
        while (!catchThrowable(key.sign(MESSAGE)::join).getMessage().contains("never returned")) {
            assertThat(calls).hasValueLessThanOrEqualTo(33);
        }
        service.complete(true);
        while (catchThrowable(key.sign(MESSAGE)::join) != null) {
            Thread.onSpinWait();
        }
        assertThat(calls).hasValueGreaterThan(1);
    }
}
