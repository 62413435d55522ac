package dev.sporf;

import dev.sporf.internal.threads.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Makes each queue run out of a small heap in earnest, and prints what became of its messages. */
final class FullHeap {
    private static final byte[] MESSAGE = {1};
    private static final int COUNT = 30_000;

    /** A chain, since a list that fails to grow would pass for a full heap. */
    private static volatile Object[] ballast;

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

    /** The key ring leaves the heap full to the brim whenever it is asked, until every message has its answer. */
    private static void verify(VerifyingKey key, byte[] signature) {
        Optional<VerifyingKey> found = Optional.of(key);
        AtomicBoolean filling = new AtomicBoolean(true);
        AtomicBoolean joining = new AtomicBoolean();
        Thread main = Thread.currentThread();
        KeyRing keys = id -> {
            if (filling.get()) {
                // The main thread needs memory until it is parked in join.
                while (!joining.get() || main.getState() != Thread.State.WAITING) {
                    LockSupport.parkNanos(1_000_000);
                }
                fill();
            }
            return found;
        };
        try (VerifyQueue queue = VerifyQueue.builder(keys, "orders").lazy().build()) {
            List<CompletableFuture<?>> futures = new ArrayList<>();
            while (futures.size() < 1000) {
                futures.add(queue.submit(MESSAGE, signature).result());
            }
            Faults.relieve(); // As another loop's fault would, a moment before.
            CompletableFuture<Void> answered = queue.forceAll();
            joining.set(true);
            answered.join();
            ballast = null;
            filling.set(false);
            Tally tally = tally(futures);
            VerifyQueue.Stats stats = queue.stats();
            queue.submit(MESSAGE, signature).force().join();
            tally.print("verify", stats.verified(), stats.rejected(), stats.pending());
        }
    }

    private static void fill() {
        for (int size = 1 << 14; size > 0; ) {
            try {
                Object[] link = new Object[size];
                link[0] = ballast;
                ballast = link;
            } catch (OutOfMemoryError e) {
                size /= 128;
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
