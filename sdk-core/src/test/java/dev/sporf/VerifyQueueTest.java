package dev.sporf;

import static dev.sporf.Signed.verdict;
import static dev.sporf.tree.NaiveTree.flip;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.internal.hash.BytesKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyQueueTest {
    private final SigningKey key = SigningKey.generate();
    private final AtomicBoolean trusted = new AtomicBoolean(true);
    private final KeyRing keys = id -> Optional.of(key.verifyingKey()).filter(unused -> trusted.get());

    private VerifyQueue.Builder lazy(boolean manual) {
        VerifyQueue.Builder builder = VerifyQueue.builder(keys, "orders").lazy();
        return manual ? builder.manual() : builder;
    }

    private List<Signed> sign(Scheme scheme, int batches, int size) {
        try (SignQueue signer =
                SignQueue.builder(key, "orders").scheme(scheme).manual().build()) {
            return IntStream.range(0, batches)
                    .mapToObj(i -> Signed.batch(signer, nCopies(size, "room")))
                    .flatMap(List::stream)
                    .toList();
        }
    }

    private static List<Verification> submit(VerifyQueue queue, List<Signed> messages) {
        return messages.stream().map(signed -> signed.submitTo(queue)).toList();
    }

    private static IncomingMessage callback(Signed signed, Consumer<String> answer) {
        return new IncomingMessage() {
            @Override
            public byte[] message() {
                return signed.message();
            }

            @Override
            public byte[] signature() {
                return signed.signature();
            }

            @Override
            public void verified(VerifyingKey author) {
                answer.accept("OK");
            }

            @Override
            public void rejected(VerificationException failure) {
                answer.accept(failure.reason().name());
            }
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLazyQueueSpendsOnlyWhatAForceNeeds(boolean manual) {
        try (VerifyQueue queue = lazy(manual).build()) {
            List<Verification> pending = submit(queue, sign(Scheme.MERKLE, 3, 5));
            queue.process();
            assertThat(queue.stats().publicKeyOperations()).isZero();
            assertThat(verdict(pending.get(7).force())).isEqualTo("OK");
            queue.process();
            assertThat(queue.stats().verified()).isEqualTo(5);
            assertThat(queue.stats().publicKeyOperations()).isOne();
            queue.forceAll().join();
            assertThat(queue.stats().verified()).isEqualTo(15);
            assertThat(queue.stats().publicKeyOperations()).isEqualTo(3);
        }
    }

    @Test
    void anEagerQueueNeedsNoForce() {
        try (VerifyQueue queue = VerifyQueue.builder(keys, "orders").build()) {
            assertThat(submit(queue, sign(Scheme.MERKLE, 3, 5)))
                    .map(pending -> verdict(pending.result()))
                    .containsOnly("OK");
            assertThat(queue.stats().publicKeyOperations()).isEqualTo(3);
        }
    }

    /** A small stack, on which a recursive walk of this chain would overflow. */
    @Test
    void aLongShuffledChainCostsOneOperation() {
        List<Signed> chain = new ArrayList<>(sign(Scheme.SPLICED, 3000, 1));
        Collections.shuffle(chain, new Random(1));
        try (VerifyQueue queue = lazy(true).build()) {
            submit(queue, chain);
            CompletableFuture.runAsync(queue::close, task -> new Thread(null, task, "small", 128 << 10).start())
                    .join();
            assertThat(queue.stats().verified()).isEqualTo(3000);
            assertThat(queue.stats().publicKeyOperations()).isOne();
            assertThat(queue.stats().pendingBytes()).isZero();
        }
    }

    @Test
    void aChainIsAnsweredInOrderOfArrival() {
        List<Integer> order = new ArrayList<>();
        try (VerifyQueue queue = lazy(true).build()) {
            for (Signed signed : sign(Scheme.SPLICED, 5, 3)) {
                queue.submit(callback(signed, answer -> order.add(signed.info().index())));
            }
        }
        assertThat(order).hasSize(15).isSorted();
    }

    @Test
    void latecomersCostNothing() {
        List<Signed> chain = new ArrayList<>(sign(Scheme.SPLICED, 10, 2));
        Collections.reverse(chain);
        try (VerifyQueue queue = lazy(true).build()) {
            assertThat(chain).map(s -> verdict(s.submitTo(queue).force())).containsOnly("OK");
            assertThat(queue.stats().publicKeyOperations()).isOne();
        }
    }

    @Test
    void aRepeatedForgeryCostsOneOperation() {
        List<Signed> batch = sign(Scheme.MERKLE, 1, 2);
        Signed forged = new Signed(new byte[1], batch.get(0).signature());
        try (VerifyQueue queue = lazy(true).build()) {
            for (int i = 0; i < 20; i++) {
                assertThat(verdict(forged.submitTo(queue).force())).isEqualTo("BAD_SIGNATURE");
                assertThat(verdict(batch.get(0).submitTo(queue).force())).isEqualTo("OK");
            }
            assertThat(queue.stats().publicKeyOperations()).isEqualTo(2);
        }
    }

    @Test
    void theRingIsAskedAtEachVerdict() {
        List<Signed> batch = sign(Scheme.SPLICED, 1, 3);
        try (VerifyQueue queue = lazy(true).build()) {
            trusted.set(false);
            List<Verification> pending = submit(queue, batch.subList(0, 2));
            assertThat(verdict(pending.get(0).force())).isEqualTo("UNKNOWN_KEY");
            assertThat(queue.stats().publicKeyOperations()).isZero();
            trusted.set(true);
            assertThat(verdict(pending.get(1).force())).isEqualTo("OK");
            Verification underAKnownHead = batch.get(2).submitTo(queue);
            trusted.set(false);
            assertThat(verdict(underAKnownHead.force())).isEqualTo("UNKNOWN_KEY");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFullQueueVerifiesItsOldest(boolean manual) {
        try (VerifyQueue queue = lazy(manual).capacity(4).build()) {
            List<Verification> pending = submit(queue, sign(Scheme.MERKLE, 3, 2));
            assertThat(pending).map(p -> p.result().isDone()).containsExactly(true, true, false, false, false, false);
            assertThat(verdict(pending.get(0).result())).isEqualTo("OK");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeForgeriesNeitherFillMemoryNorEvict(boolean manual) {
        ReferenceSigner signer = new ReferenceSigner("alice", "orders", 2, "tree").growTo(2, "order");
        KeyRing alice = KeyRing.of(VerifyingKey.fromDer(ReferenceSigner.spki("alice")));
        VerifyQueue.Builder builder =
                VerifyQueue.builder(alice, "orders").lazy().maxBytes(100_000);
        try (VerifyQueue queue = (manual ? builder.manual() : builder).build()) {
            Verification genuine = signer.sign(0, 2, 0).signed().submitTo(queue);
            for (int i = 0; i < 500; i++) {
                signer.sign(1, 2, 0).with(6, flip(new byte[8192], i)).signed().submitTo(queue);
                assertThat(queue.stats().pendingBytes()).isLessThanOrEqualTo(100_000);
            }
            assertThat(queue.stats().pending()).isBetween(1L, 12L);
            assertThat(verdict(genuine.result())).isEqualTo("OK");
        }
    }

    @Test
    void messagesThatArriveDecidedCountTowardTheLimit() {
        List<Signed> chain = sign(Scheme.SPLICED, 2, 1);
        Signed vouched = chain.get(0);
        try (VerifyQueue queue = lazy(true).maxBytes(100_000).build()) {
            assertThat(verdict(chain.get(1).submitTo(queue).force())).isEqualTo("OK");
            for (int i = 0; i < 200; i++) {
                new Signed(vouched.message(), withHeadSignature(vouched, flip(new byte[8192], i))).submitTo(queue);
                assertThat(queue.stats().pending()).isLessThanOrEqualTo(12);
            }
            queue.process();
            assertThat(queue.stats().verified()).isEqualTo(201);
            for (int i = 0; i < 200; i++) {
                new Signed(vouched.message(), new byte[1]).submitTo(queue);
                assertThat(queue.stats().pending()).isLessThanOrEqualTo(25);
            }
            queue.process();
            assertThat(queue.stats().rejected()).isEqualTo(200);
            assertThat(queue.stats().pendingBytes()).isZero();
        }
    }

    /** In a small tree, the 64 bytes of Ed25519 follow their length at offset 43. */
    private static byte[] withHeadSignature(Signed signed, byte[] eightKib) {
        byte[] signature = signed.signature();
        return ByteBuffer.allocate(signature.length - 65 + 2 + eightKib.length)
                .put(signature, 0, 43)
                .put(new byte[] {(byte) 0x80, 0x40})
                .put(eightKib)
                .put(signature, 43 + 65, signature.length - 43 - 65)
                .array();
    }

    @Test
    void cachesForgetTheirOldest() {
        RecentSet set = new RecentSet();
        IntStream.range(0, 1000).forEach(i -> set.add(new BytesKey(flip(new byte[8192], i))));
        assertThat(set.contains(new BytesKey(flip(new byte[8192], 999)))).isTrue();
        assertThat(set.contains(new BytesKey(flip(new byte[8192], 500)))).isFalse();
    }

    @Test
    void theCallerMayReuseItsArrays() {
        Signed signed = sign(Scheme.SPLICED, 2, 2).get(3);
        try (VerifyQueue queue = lazy(true).build()) {
            Verification pending = signed.submitTo(queue);
            signed.signature()[50] ^= 1;
            Verification altered = signed.submitTo(queue);
            signed.message()[0] ^= 1;
            assertThat(verdict(pending.force())).isEqualTo("OK");
            assertThat(verdict(altered.force())).isEqualTo("BAD_SIGNATURE");
        }
    }

    @Test
    void eachSubmissionOfAnObjectIsAnsweredOnceEvenIfItThrows() {
        List<String> answers = new ArrayList<>();
        IncomingMessage message = callback(sign(Scheme.SIMPLE, 1, 1).get(0), answer -> {
            answers.add(answer);
            throw new AssertionError("a callback that throws, on purpose");
        });
        try (VerifyQueue queue = lazy(true).build()) {
            queue.submit(message);
            queue.submit(message);
            queue.force(message);
            assertThat(answers).containsExactly("OK", "OK");
            queue.force(message);
        }
        assertThat(answers).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callbacksMaySubmitAndForceWithoutEnd(boolean manual) {
        Signed signed = sign(Scheme.SIMPLE, 1, 1).get(0);
        CompletableFuture<Void> finished = new CompletableFuture<>();
        try (VerifyQueue queue = lazy(manual).capacity(1).build()) {
            relay(queue, signed, 20_000, finished);
            finished.join();
            assertThat(queue.stats().verified()).isEqualTo(20_000);
        }
    }

    private static void relay(VerifyQueue queue, Signed signed, int left, CompletableFuture<Void> finished) {
        if (left == 0) {
            queue.close();
            finished.complete(null);
            return;
        }
        IncomingMessage next = callback(signed, answer -> relay(queue, signed, left - 1, finished));
        queue.submit(next);
        queue.force(next);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closeVerifiesWhatIsHeldAndRefusesTheRest(boolean manual) {
        List<Signed> messages = sign(Scheme.MERKLE, 2, 2);
        VerifyQueue queue = lazy(manual).build();
        List<Verification> pending = submit(queue, messages);
        queue.close();
        assertThat(pending).allMatch(p -> p.result().isDone());
        assertThat(pending).map(p -> verdict(p.force())).containsOnly("OK");
        assertThat(verdict(messages.get(0).submitTo(queue).force())).isEqualTo("CLOSED");
        assertThat(queue.forceAll()).isDone();
        queue.close();
    }
}
