package dev.sporf;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.internal.hash.BytesKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignQueueTest {
    private static final byte[] MESSAGE = {1, 2, 3};

    private final SigningKey key = SigningKey.generate();
    private final Verifier verifier = Verifier.of(KeyRing.of(key.verifyingKey()), "orders");

    /** The calls that the remote key has received. Running one answers it. */
    private final BlockingQueue<Runnable> calls = new LinkedBlockingQueue<>();

    private SigningKey keyThat(int concurrency, Function<byte[], CompletableFuture<byte[]>> sign) {
        return new SigningKey() {
            @Override
            public VerifyingKey verifyingKey() {
                return key.verifyingKey();
            }

            @Override
            public CompletableFuture<byte[]> sign(byte[] data) {
                return sign.apply(data);
            }

            @Override
            public int concurrency() {
                return concurrency;
            }
        };
    }

    private SigningKey remoteKey(int concurrency) {
        return keyThat(concurrency, data -> {
            CompletableFuture<byte[]> answer = new CompletableFuture<>();
            calls.add(() -> answer.complete(key.sign(data).join()));
            return answer;
        });
    }

    private static SignQueue.Builder queue(SigningKey key) {
        return SignQueue.builder(key, "orders").scheme(Scheme.SPLICED);
    }

    private String outcome(CompletableFuture<byte[]> future) {
        return future.handle((signature, e) -> e == null
                        ? new Signed(MESSAGE, signature).verdict(verifier)
                        : ((SigningException) e).reason().name())
                .join();
    }

    private static OutgoingMessage callback(Consumer<Object> answer) {
        return new OutgoingMessage() {
            @Override
            public byte[] message() {
                return MESSAGE;
            }

            @Override
            public void signed(byte[] signature) {
                answer.accept(signature);
            }

            @Override
            public void failed(SigningException failure) {
                answer.accept(failure.reason());
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"SIMPLE, 30, 30", "MERKLE, 3, 3", "SPLICED, 3, 1"})
    void eachSchemeSpendsWhatItPromises(Scheme scheme, int operations, int trees) {
        try (SignQueue queue = queue(key).scheme(scheme).manual().build()) {
            List<Signed> all = new ArrayList<>();
            for (int size : new int[] {1, 12, 17}) {
                all.addAll(Signed.batch(queue, nCopies(size, "a")));
            }
            assertThat(all).map(signed -> signed.verdict(verifier)).containsOnly("OK");
            assertThat(all.stream().map(signed -> signed.info().treeId()).distinct())
                    .hasSize(trees);
            assertThat(queue.stats().publicKeyOperations()).isEqualTo(operations);
            assertThat(queue.stats().signed()).isEqualTo(30);
        }
    }

    @Test
    void paddingShortensSplicesAndStopsAtTheEndOfATree() {
        try (SignQueue plain = queue(key).maxTreeSize(360).manual().build();
                SignQueue padded = queue(key).maxTreeSize(360).manual().padded().build()) {
            List<Signed> unpadded = new ArrayList<>();
            List<Signed> all = new ArrayList<>();
            for (int size : new int[] {101, 101, 1, 101, 3}) {
                unpadded.addAll(Signed.batch(plain, nCopies(size, "a")));
                all.addAll(Signed.batch(padded, nCopies(size, "a")));
            }
            assertThat(all.stream().map(signed -> signed.info().treeSize()).distinct())
                    .containsExactly(128, 256, 257, 360, 3);
            assertThat(all.get(101).signature().length)
                    .isLessThan(unpadded.get(101).signature().length - 130);
            assertThat(all).map(signed -> signed.verdict(verifier)).containsOnly("OK");
            assertThat(all)
                    .map(signed -> new Signed(MESSAGE, signed.signature()).verdict(verifier))
                    .containsOnly("BAD_SIGNATURE");

            VerifyQueue backlog = VerifyQueue.builder(KeyRing.of(key.verifyingKey()), "orders")
                    .lazy()
                    .manual()
                    .build();
            all.forEach(signed -> signed.submitTo(backlog));
            backlog.close();
            assertThat(backlog.stats().verified()).isEqualTo(all.size());
            assertThat(backlog.stats().publicKeyOperations())
                    .as("one for each tree")
                    .isEqualTo(2);
        }
    }

    @Test
    void aMessageSplicesItsChannelsPreviousBatch() {
        try (SignQueue queue = queue(key).manual().build()) {
            Signed.batch(queue, List.of("a", "b"));
            Signed.batch(queue, List.of("a", "a", "a"));
            assertThat(Signed.batch(queue, List.of("a", "b", "c", "b")))
                    .map(signed -> signed.info().spliceSize().orElse(0))
                    .containsExactly(5, 2, 0, 2);
        }
    }

    @Test
    void aFullTreeGivesWayToANewOne() {
        try (SignQueue queue = queue(key).maxTreeSize(4).manual().build()) {
            String firstTree =
                    Signed.batch(queue, nCopies(3, "a")).get(0).info().treeId();
            List<Signed> next = Signed.batch(queue, nCopies(3, "a"));
            assertThat(next).map(s -> s.info().treeId().equals(firstTree)).containsExactly(true, false, false);
            assertThat(next).map(s -> s.info().spliceSize().orElse(0)).containsExactly(3, 0, 0);
            assertThat(next).map(s -> s.verdict(verifier)).containsOnly("OK");
        }
    }

    @Test
    void equalMessagesHaveUnrelatedLeaves() throws VerificationException {
        List<BytesKey> leaves = new ArrayList<>();
        for (int restart = 0; restart < 2; restart++) {
            try (SignQueue queue = queue(key).build()) {
                for (var future :
                        nCopies(600, MESSAGE).stream().map(queue::submit).toList()) {
                    leaves.add(new BytesKey(new ParsedSignature(future.join()).leaf(MESSAGE)));
                }
            }
        }
        assertThat(leaves).hasSize(1200).doesNotHaveDuplicates();
    }

    @Test
    void theCallerMayReuseItsArray() {
        try (SignQueue queue = queue(key).manual().build()) {
            byte[] buffer = MESSAGE.clone();
            CompletableFuture<byte[]> signature = queue.submit(buffer);
            buffer[0] = 9;
            assertThat(signature).isNotDone();
            queue.process();
            assertThat(outcome(signature)).isEqualTo("OK");
        }
    }

    @Test
    void aLoneMessageGoesAtOnceAndABusyKeyGrowsTheNextBatch() throws InterruptedException {
        try (SignQueue queue = queue(remoteKey(1)).build()) {
            CompletableFuture<byte[]> lone = queue.submit(MESSAGE);
            Runnable first = calls.take();
            var crowd = nCopies(20_000, MESSAGE).stream().map(queue::submit).toList();
            first.run();
            calls.take().run();
            queue.process();
            assertThat(outcome(lone)).isEqualTo("OK");
            assertThat(outcome(crowd.get(19_999))).isEqualTo("OK");
            assertThat(queue.stats().publicKeyOperations()).isEqualTo(2);
        }
    }

    @Test
    void aLingerGathersWhatFollowsALoneMessageUntilSomebodyWaits() {
        SignQueue queue = queue(key).linger(Duration.ofDays(1)).build();
        assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("OK");
        for (Runnable end : List.<Runnable>of(queue::hurry, queue::process, queue::close)) {
            var crowd = nCopies(5000, MESSAGE).stream().map(queue::submit).toList();
            assertThat(crowd).noneMatch(CompletableFuture::isDone);
            end.run();
            assertThat(outcome(crowd.get(4999))).isEqualTo("OK");
        }
        assertThat(queue.stats().publicKeyOperations()).isEqualTo(4);
    }

    @Test
    void aLingerEndsByItselfAndWhenNoMoreWouldFit() {
        Duration day = Duration.ofDays(1);
        for (SignQueue.Builder settings : List.of(
                queue(key).linger(Duration.ofMillis(2)),
                queue(key).linger(day).scheme(Scheme.MERKLE).maxTreeSize(10),
                queue(key).linger(day).capacity(10))) {
            try (SignQueue queue = settings.build()) {
                assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("OK");
                var crowd = nCopies(30, MESSAGE).stream().map(queue::submit).toList();
                assertThat(crowd).map(this::outcome).containsOnly("OK");
            }
        }
    }

    @Test
    void batchesInFlightAreAnsweredInOrder() throws InterruptedException {
        List<Signed> answers = new CopyOnWriteArrayList<>();
        try (SignQueue queue = queue(remoteKey(3)).build()) {
            List<Runnable> inFlight = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                queue.submit(callback(signature -> answers.add(new Signed(MESSAGE, (byte[]) signature))));
                inFlight.add(0, calls.take());
            }
            inFlight.forEach(Runnable::run);
        }
        assertThat(answers).map(s -> s.info().treeSize()).containsExactly(1, 2, 3);
        assertThat(answers).map(s -> s.verdict(verifier)).containsOnly("OK");
    }

    @Test
    void aFailingKeyFailsItsBatchAndNothingElse() {
        List<Function<byte[], CompletableFuture<byte[]>>> faults = List.of(
                data -> CompletableFuture.failedFuture(new IllegalStateException("HSM offline")),
                data -> {
                    throw new CancellationException();
                },
                data -> {
                    throw new UnsatisfiedLinkError();
                },
                data -> null,
                data -> CompletableFuture.completedFuture(null),
                data -> CompletableFuture.completedFuture(new byte[8193]),
                data -> new CompletableFuture<>());
        try (SignQueue queue = queue(key).keyTimeout(Duration.ofMillis(20)).build()) {
            for (var fault : faults) {
                queue.rotate(keyThat(1, fault));
                assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("KEY_FAILED");
                queue.rotate(key);
                assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("OK");
            }
            assertThat(queue.stats().failed()).isEqualTo(faults.size());
        }
    }

    @Test
    void aNewKeyStartsANewTree() {
        SigningKey next = SigningKey.generate();
        try (SignQueue queue = queue(key).manual().build()) {
            Signed before = Signed.batch(queue, List.of("a")).get(0);
            queue.rotate(next);
            Signed after = Signed.batch(queue, List.of("a")).get(0);
            assertThat(after.info().treeId()).isNotEqualTo(before.info().treeId());
            assertThat(after.verdict(verifier)).isEqualTo("UNKNOWN_KEY");
            assertThat(after.verdict(Verifier.of(KeyRing.of(next.verifyingKey()), "orders")))
                    .isEqualTo("OK");
        }
    }

    @Test
    void aFullQueueRefusesAfterItsTimeout() {
        try (SignQueue queue = queue(key)
                .capacity(1)
                .submitTimeout(Duration.ofMillis(5))
                .manual()
                .build()) {
            CompletableFuture<byte[]> first = queue.submit(MESSAGE);
            assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("QUEUE_FULL");
            queue.process();
            assertThat(outcome(first)).isEqualTo("OK");
        }
    }

    @Test
    void aFullQueueMakesCallersWaitForRoom() {
        try (SignQueue queue =
                queue(key).capacity(2).submitTimeout(Duration.ofDays(1)).build()) {
            var futures = nCopies(100, MESSAGE).stream().map(queue::submit).toList();
            assertThat(queue.stats().pending()).isLessThanOrEqualTo(2);
            assertThat(futures).map(this::outcome).containsOnly("OK");
        }
    }

    @Test
    void callbacksMayThrowSubmitAndClose() {
        List<Object> answers = new ArrayList<>();
        SignQueue queue = queue(key)
                .capacity(2)
                .submitTimeout(Duration.ofDays(1))
                .manual()
                .build();
        queue.submit(callback(answer -> {
            throw new AssertionError("a callback that throws, on purpose");
        }));
        queue.submit(callback(answer -> {
            for (int i = 0; i < 3; i++) {
                queue.submit(callback(answers::add));
            }
            queue.close();
        }));
        queue.process();
        assertThat(answers).hasSize(3).first().isEqualTo(SigningException.Reason.QUEUE_FULL);
        assertThat(queue.stats().signed()).isEqualTo(4);
        assertThat(outcome(queue.submit(MESSAGE))).isEqualTo("CLOSED");
        queue.close();
    }

    @Test
    void everyMessageGetsOneAnswerWhileAnotherThreadCloses() {
        BlockingQueue<Object> answers = new LinkedBlockingQueue<>();
        SignQueue queue =
                queue(key).capacity(50).submitTimeout(Duration.ofDays(1)).build();
        IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 1000; i++) {
                                queue.submit(callback(answers::add));
                                if (thread == 0 && i == 500) {
                                    queue.close();
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(answers).hasSize(4000).allMatch(a -> a instanceof byte[] || a == SigningException.Reason.CLOSED);
        assertThat(queue.stats().signed() + queue.stats().failed()).isEqualTo(4000);
    }

    @Test
    void wrongSettingsAreNamed() {
        assertThatThrownBy(() -> queue(key).linger(Duration.ofMillis(-1))).hasMessageContaining("linger");
        assertThatThrownBy(() -> queue(key).capacity(0)).hasMessageContaining("capacity");
        assertThatThrownBy(() -> queue(key).maxTreeSize(1 << 25)).hasMessageContaining("maxTreeSize");
        assertThatThrownBy(() -> queue(key).keyTimeout(Duration.ZERO)).hasMessageContaining("keyTimeout");
        assertThatThrownBy(() -> queue(key).submitTimeout(Duration.ofSeconds(-1)))
                .hasMessageContaining("submitTimeout");
        assertThatThrownBy(() -> queue(remoteKey(0)).build()).hasMessageContaining("concurrency");
        assertThatThrownBy(() -> queue(key).manual().build().submit(MESSAGE, "c".repeat(1025)))
                .hasMessageContaining("channel");
    }
}
