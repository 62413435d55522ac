package dev.sporf.jmh.queues;

import dev.sporf.KeyRing;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.VerifyQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** An Ed25519 key, and one batch of distinct 100-byte messages spread over 64 channels. */
final class Workload {
    /** The prime nearest to 1,024. A power of two would give short splices and no ragged edge to hash. */
    static final int BATCH = 1021;

    static final int ALIGNED_BATCH = 1024;

    private static final String CONTEXT = "bench";
    private static final int MESSAGE_BYTES = 100;
    private static final String[] CHANNELS =
            IntStream.range(0, 64).mapToObj(i -> "channel-" + i).toArray(String[]::new);

    final byte[][] messages = new byte[ALIGNED_BATCH][MESSAGE_BYTES];
    final SigningKey key = SigningKey.generate();

    private final KeyRing keys = KeyRing.of(key.verifyingKey());

    Workload() {
        Random random = new Random(1);
        for (byte[] message : messages) {
            random.nextBytes(message);
        }
    }

    static SignQueue.Builder signer(SigningKey key, Scheme scheme) {
        return SignQueue.builder(key, CONTEXT).scheme(scheme);
    }

    SignQueue manualSigner(Scheme scheme) {
        return signer(key, scheme).manual().build();
    }

    Verifier verifier() {
        return Verifier.of(keys, CONTEXT);
    }

    VerifyQueue.Builder manualVerifier() {
        return backgroundVerifier().manual();
    }

    VerifyQueue.Builder backgroundVerifier() {
        return VerifyQueue.builder(keys, CONTEXT);
    }

    /** Signs the first {@code count} messages as one batch of a manual queue, and returns the encoded signatures. */
    byte[][] sign(SignQueue queue, int count) {
        CompletableFuture<?>[] futures = new CompletableFuture<?>[count];
        for (int i = 0; i < count; i++) {
            futures[i] = queue.submit(messages[i], CHANNELS[i & (CHANNELS.length - 1)]);
        }
        queue.process();
        byte[][] signatures = new byte[count][];
        for (int i = 0; i < count; i++) {
            signatures[i] = (byte[]) futures[i].join();
        }
        return signatures;
    }

    /** Submits so many batches' worth as fast as the queue takes them. Answers come in order, so the last ends it. */
    void flood(SignQueue queue, int batches) throws VerificationException {
        for (int i = 1; i < batches * BATCH; i++) {
            var unused = queue.submit(messages[i % BATCH]);
        }
        check(0, queue.submit(messages[0]).join());
        if (queue.stats().failed() > 0) {
            throw new IllegalStateException("some messages were not signed: " + queue.stats());
        }
    }

    void check(int message, byte[] signature) throws VerificationException {
        verifier().verify(messages[message], signature);
    }

    /** Fails the run unless the queue accepted so many messages with so many public-key operations. */
    static void expect(VerifyQueue queue, long verified, long operations) {
        VerifyQueue.Stats stats = queue.stats();
        if (stats.verified() != verified || stats.publicKeyOperations() != operations) {
            throw new IllegalStateException("not the work that was meant: " + stats);
        }
    }
}
