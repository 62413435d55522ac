package dev.sporf;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes each queue run out of a small heap in earnest, and prints what became of its messages. */
final class FullHeap {
    private static final byte[] MESSAGE = {1};
    private static final int COUNT = 30_000;

    private FullHeap() {}

    public static void main(String[] args) throws VerificationException {
        SigningKey key = SigningKey.generate(KeyAlgorithm.ML_DSA_65);
        KeyRing keys = KeyRing.of(key.verifyingKey());
        verify(key.verifyingKey(), sign(key, keys));
    }

    /** The futures keep their signatures, which would take over 100 MB. */
    private static byte[] sign(SigningKey key, KeyRing keys) throws VerificationException {
        try (SignQueue queue =
                SignQueue.builder(key, "orders").linger(Duration.ofDays(1)).build()) {
            List<CompletableFuture<?>> futures = new ArrayList<>(COUNT);
            while (futures.size() < COUNT) {
                futures.add(queue.submit(MESSAGE));
            }
            queue.process();
            Tally tally = tally(futures);
            SignQueue.Stats stats = queue.stats();
            CompletableFuture<byte[]> next = queue.submit(MESSAGE);
            queue.process();
            Verifier.of(keys, "orders").verify(MESSAGE, next.join());
            tally.print("sign", stats.signed(), stats.failed(), stats.pending());
            return next.join();
        }
    }

    /** The key ring fills the heap to the brim, once, and leaves it so. */
    private static void verify(VerifyingKey key, byte[] signature) {
        Optional<VerifyingKey> found = Optional.of(key);
        List<byte[]> ballast = new ArrayList<>(COUNT);
        AtomicBoolean once = new AtomicBoolean(true);
        Thread main = Thread.currentThread();
        KeyRing keys = id -> {
            if (once.getAndSet(false)) {
                while (main.getState() != Thread.State.WAITING) {
                    Thread.onSpinWait();
                }
                fill(ballast);
            }
            return found;
        };
        try (VerifyQueue queue = VerifyQueue.builder(keys, "orders").lazy().build()) {
            List<CompletableFuture<?>> futures = new ArrayList<>();
            while (futures.size() < 1000) {
                futures.add(queue.submit(MESSAGE, signature).result());
            }
            queue.forceAll().join();
            ballast.clear();
            Tally tally = tally(futures);
            VerifyQueue.Stats stats = queue.stats();
            queue.submit(MESSAGE, signature).force().join();
            tally.print("verify", stats.verified(), stats.rejected(), stats.pending());
        }
    }

    private static void fill(List<byte[]> ballast) {
        for (int size = 1 << 16; size > 0; ) {
            try {
                ballast.add(new byte[size]);
            } catch (OutOfMemoryError e) {
                size /= 256;
            }
        }
    }

    /** Counts the futures and lets go of them, before it allocates anything. */
    private static Tally tally(List<CompletableFuture<?>> futures) {
        int all = futures.size();
        int done = 0;
        int failed = 0;
        for (int i = 0; i < all; i++) {
            done += futures.get(i).isDone() ? 1 : 0;
            failed += futures.get(i).isCompletedExceptionally() ? 1 : 0;
        }
        futures.clear();
        return new Tally(all - done, done - failed, failed);
    }

    private record Tally(int unanswered, int good, int bad) {
        void print(String queue, long countedGood, long countedBad, long pending) {
            System.out.println(queue + ": unanswered=" + unanswered + " some failed=" + (bad > 0) + " stats agree="
                    + (countedGood == good && countedBad == bad && pending == 0) + " next=OK");
        }
    }
}
