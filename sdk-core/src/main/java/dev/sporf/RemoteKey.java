package dev.sporf;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sporf.internal.threads.Daemons;
import dev.sporf.internal.threads.Faults;
import java.security.SignatureException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A key that is used through a function, such as a call to a cloud KMS.
 *
 * <pre>{@code
 * SigningKey key = RemoteKey.builder(publicKey, data -> kms.sign("orders-key", data))
 *         .maxCallsPerSecond(100)
 *         .build();
 * }</pre>
 *
 * <p>Every signature is verified before it is used, so a service that signs with the wrong key fails
 * the batch here, and not each message at its receiver. The limits hold over all queues that share
 * the object. Thread-safe. Its threads are daemons that end when idle, so there is nothing to close.
 */
public final class RemoteKey implements SigningKey {
    private static final System.Logger LOG = System.getLogger(RemoteKey.class.getName());
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long MAX_BACKOFF_MILLIS = 2000;

    /** Room for calls that timed out but ignore the interrupt, as native code does. */
    private static final int SPARE_CALLERS = 32;

    /** The call to the service. It runs on the key's own threads, several at a time, and may block. */
    @FunctionalInterface
    public interface Call {
        /**
         * Signs {@code data}, which is not hashed yet and is under 400 bytes when a queue asks. An
         * ECDSA signature may be in DER or be r ‖ s.
         */
        Future<byte[]> sign(byte[] data) throws Exception;
    }

    private final VerifyingKey publicKey;
    private final Call call;
    private final int concurrency;
    private final int retries;
    private final long timeoutNanos;
    private final long intervalNanos;
    private final long maxWaitMillis;
    private final ThreadPoolExecutor threads;

    /** These run the function, so that {@code threads} can give up on a call that blocks. */
    private final ThreadPoolExecutor callers;

    /** Fair, and held while waiting for {@code nextCall}, so that calls go out in order and never bunch. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private long nextCall = System.nanoTime();

    private RemoteKey(Builder settings) {
        publicKey = settings.publicKey;
        call = settings.call;
        // More batches than one second's calls would only wait for their turn, already sealed.
        concurrency = Math.min(settings.concurrency, settings.maxCallsPerSecond);
        retries = settings.retries;
        timeoutNanos = NANOSECONDS.convert(settings.callTimeout);
        maxWaitMillis = settings.maxWait.toMillis();
        intervalNanos = SECONDS.toNanos(1) / settings.maxCallsPerSecond;
        threads = new ThreadPoolExecutor(
                concurrency, concurrency, 30, SECONDS, new LinkedBlockingQueue<>(), RemoteKey::daemon);
        threads.allowCoreThreadTimeOut(true);
        int maxCallers = (int) Math.min(Integer.MAX_VALUE, (long) concurrency + SPARE_CALLERS);
        callers = new ThreadPoolExecutor(0, maxCallers, 30, SECONDS, new SynchronousQueue<>(), RemoteKey::daemon);
    }

    private static Thread daemon(Runnable work) {
        return Daemons.create("key", work);
    }

    /** Starts to describe the key whose signatures {@code publicKey} verifies. */
    public static Builder builder(VerifyingKey publicKey, Call call) {
        return new Builder(publicKey, call);
    }

    @Override
    public VerifyingKey verifyingKey() {
        return publicKey;
    }

    @Override
    public int concurrency() {
        return concurrency;
    }

    @Override
    public CompletableFuture<byte[]> sign(byte[] data) {
        Request request = new Request(data.clone());
        threads.execute(request);
        request.expireUnlessStarted();
        return request.result;
    }

    private final class Request implements Runnable {
        final CompletableFuture<byte[]> result = new CompletableFuture<>();
        private final CompletableFuture<Boolean> started = new CompletableFuture<>();
        private final byte[] data;

        Request(byte[] data) {
            this.data = data;
        }

        /** Under overload old requests are shed, or the quota would go to batches that have timed out. */
        void expireUnlessStarted() {
            var unused = started.orTimeout(maxWaitMillis, MILLISECONDS).exceptionally(late -> {
                threads.remove(this);
                return result.completeExceptionally(new SignatureException(
                        "key " + publicKey.id() + " had no call free for " + maxWaitMillis + " ms"));
            });
        }

        @Override
        public void run() {
            if (!started.complete(true)) {
                return;
            }
            try {
                // A wrong signature is not retried: it means a wrong setting, and would only use up the quota.
                result.complete(publicKey.checked(data, callWithRetries(data)));
            } catch (Throwable e) {
                Faults.fail(result, e);
            }
        }
    }

    private byte[] callWithRetries(byte[] data) throws Exception {
        long backoff = FIRST_BACKOFF_MILLIS;
        for (int left = retries; left > 0; left--) {
            try {
                return callOnce(data);
            } catch (InterruptedException e) {
                throw e;
            } catch (Exception e) {
                LOG.log(System.Logger.Level.INFO, "key {0} failed, and will be asked again: {1}", publicKey.id(), e);
            }
            // Random, so that servers which were throttled together do not return together.
            MILLISECONDS.sleep(ThreadLocalRandom.current().nextLong(backoff / 2, backoff));
            backoff = Math.min(2 * backoff, MAX_BACKOFF_MILLIS);
        }
        return callOnce(data);
    }

    private byte[] callOnce(byte[] data) throws Exception {
        awaitTurn();
        long start = System.nanoTime();
        Future<byte[]> attempt;
        try {
            attempt = callers.submit(() -> await(call.sign(data.clone()), start));
        } catch (RejectedExecutionException e) {
            throw new SignatureException("key " + publicKey.id() + " has too many calls that never returned", e);
        }
        return Objects.requireNonNull(await(attempt, start), "it gave no signature")
                .clone();
    }

    /** Waits until the call that began at {@code start} is out of time, and cancels what is unfinished. */
    private byte[] await(Future<byte[]> answer, long start) throws Exception {
        try {
            return answer.get(timeoutNanos - (System.nanoTime() - start), NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } catch (TimeoutException | InterruptedException e) {
            answer.cancel(true);
            throw e;
        }
    }

    private void awaitTurn() throws InterruptedException {
        turn.lock();
        try {
            for (long wait = nextCall - System.nanoTime(); wait > 0; wait = nextCall - System.nanoTime()) {
                NANOSECONDS.sleep(wait);
            }
            nextCall = System.nanoTime() + intervalNanos;
        } finally {
            turn.unlock();
        }
    }

    @Override
    public String toString() {
        return "SigningKey[" + publicKey + "]";
    }

    /** The settings of a {@link RemoteKey}. Not thread-safe. */
    public static final class Builder {
        private final VerifyingKey publicKey;
        private final Call call;
        private int concurrency = 4;
        private int maxCallsPerSecond = Integer.MAX_VALUE;
        private int retries = 2;
        private Duration callTimeout = Duration.ofSeconds(5);
        private Duration maxWait = Duration.ofSeconds(10);

        private Builder(VerifyingKey publicKey, Call call) {
            this.publicKey = Objects.requireNonNull(publicKey, "publicKey");
            this.call = Objects.requireNonNull(call, "call");
        }

        /** Sets how many calls may be unanswered at once. The default is 4. */
        public Builder concurrency(int calls) {
            concurrency = BuilderChecks.positive("concurrency", calls);
            return this;
        }

        /**
         * Spaces calls evenly, retries included. Batches grow to make up for it, so a cap costs
         * latency and hardly any throughput. By default there is none.
         */
        public Builder maxCallsPerSecond(int calls) {
            maxCallsPerSecond = BuilderChecks.positive("maxCallsPerSecond", calls);
            return this;
        }

        /** Sets how often a failed call is repeated, from 0 to 10, with growing pauses. The default is 2. */
        public Builder retries(int times) {
            if (times < 0 || times > 10) {
                throw new IllegalArgumentException("retries must be from 0 to 10, not " + times);
            }
            retries = times;
            return this;
        }

        /** Sets how long a call and its future may take before they are cancelled. The default is 5 seconds. */
        public Builder callTimeout(Duration timeout) {
            callTimeout = BuilderChecks.positive("callTimeout", timeout);
            return this;
        }

        /** For tests. With the default calls and retries, 10 seconds stays inside a queue's key timeout. */
        Builder maxWait(Duration wait) {
            maxWait = wait;
            return this;
        }

        /** Returns the key. It makes no call yet. */
        public RemoteKey build() {
            return new RemoteKey(this);
        }
    }
}
