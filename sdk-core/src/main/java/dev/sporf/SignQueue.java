package dev.sporf;

import dev.sporf.internal.format.MessageLeaves;
import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.threads.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Signs messages in batches, with one public-key operation for each batch.
 *
 * <pre>{@code
 * try (SignQueue signer = SignQueue.builder(key, "orders").scheme(Scheme.SPLICED).build()) {
 *     signer.submit(message, "room-7").thenAccept(signature -> send(message, signature));
 * }
 * }</pre>
 *
 * <p>A lone message is signed at once, and those that arrive meanwhile form the
 * next batch. Every message gets exactly one answer, and accepted ones get theirs in the order of
 * submission. A message is hashed during {@code submit} and its bytes are not kept.
 *
 * <p>Thread-safe. Callbacks, and stages that depend on the futures, run on the thread that does the
 * queue's work: they may submit, but must not wait for an answer from this queue.
 */
public final class SignQueue implements AutoCloseable {
    private final SigningLoop loop;

    private SignQueue(Builder settings) {
        BatchSigner signer = new BatchSigner(
                settings.context, settings.scheme, settings.maxTreeSize, settings.padded, settings.keyTimeout);
        loop = new SigningLoop(
                signer,
                settings.key,
                settings.manual,
                settings.capacity,
                settings.maxBytes,
                settings.submitTimeout,
                settings.linger);
    }

    /**
     * Starts to configure a queue whose signatures verify only in {@code context}.
     *
     * @throws IllegalArgumentException unless the context has 1 to 255 bytes of UTF-8, or if it
     *     starts with {@code sporf/}
     */
    public static Builder builder(SigningKey key, String context) {
        Builder builder = new Builder(key, context);
        if (builder.context.isReserved()) {
            throw new IllegalArgumentException("contexts that start with sporf/ are reserved: " + context);
        }
        return builder;
    }

    /** Signs a message in the default channel. */
    public CompletableFuture<byte[]> submit(byte[] message) {
        return submit(message, null);
    }

    /**
     * Signs a message. If the queue is full, this waits for room up to the submit timeout.
     *
     * @param channel what to splice to, such as a room or a partition: at most 1,024 characters.
     *     It is only a hint, and is not signed
     * @return the signature, or a {@link SigningException}
     */
    public CompletableFuture<byte[]> submit(byte[] message, @Nullable String channel) {
        return enqueue(MessageLeaves.salted(message), channel);
    }

    /** Signs the buffers' remaining bytes as one message, without copying them. Their positions do not move. */
    public CompletableFuture<byte[]> submit(ByteBuffer[] parts, @Nullable String channel) {
        return enqueue(MessageLeaves.salted(parts), channel);
    }

    /** Signs a message of any length in constant memory. It reads the stream to its end, and leaves it open. */
    public CompletableFuture<byte[]> submit(InputStream message, @Nullable String channel) throws IOException {
        return enqueue(MessageLeaves.salted(message), channel);
    }

    /** Signs a message and answers by callback, which saves the future. */
    public void submit(OutgoingMessage message) {
        byte[] bytes = message.message();
        loop.submit(new Unsigned.WithCallback(message, bytes), bytes.length);
    }

    private CompletableFuture<byte[]> enqueue(byte[] leaf, @Nullable String channel) {
        Unsigned.WithFuture message = new Unsigned.WithFuture(leaf, channel);
        loop.submit(message, 0);
        return message.future;
    }

    /**
     * Returns once every message submitted before has its answer. A manual queue does the work on
     * this thread. Inside one of this queue's callbacks, it does nothing.
     */
    public void process() {
        loop.process();
    }

    /** Ends the {@linkplain Builder#linger linger} of every message submitted before, and does not wait for them. */
    public void hurry() {
        loop.hurry();
    }

    /** Signs later batches with {@code key}, in a new tree. Batches that have begun keep the old key. */
    public void rotate(SigningKey key) {
        loop.rotate(key);
    }

    /** Returns the counts so far. */
    public Stats stats() {
        return loop.stats();
    }

    /** Refuses new messages, signs those that it holds, and waits for their answers. It may be called again. */
    @Override
    public void close() {
        loop.close();
    }

    /** A queue's counts at one moment. Immutable. */
    public static final class Stats {
        private final long signed;
        private final long failed;
        private final long pending;
        private final long publicKeyOperations;

        Stats(long signed, long failed, long pending, long publicKeyOperations) {
            this.signed = signed;
            this.failed = failed;
            this.pending = pending;
            this.publicKeyOperations = publicKeyOperations;
        }

        /** Returns the number of messages signed. */
        public long signed() {
            return signed;
        }

        /** Returns the number of messages that failed, refused ones included. */
        public long failed() {
            return failed;
        }

        /** Returns the number of messages that have no answer yet. */
        public long pending() {
            return pending;
        }

        /** Returns the number of calls to the key: one for each batch, and one more if the key switched under it. */
        public long publicKeyOperations() {
            return publicKeyOperations;
        }

        @Override
        public String toString() {
            return "signed=" + signed + " failed=" + failed + " pending=" + pending + " publicKeyOperations="
                    + publicKeyOperations;
        }
    }

    /** Configures a {@link SignQueue}. A bad value is refused at once. Not thread-safe. */
    public static final class Builder {
        private final SigningKey key;
        private final Context context;
        private Scheme scheme = Scheme.MERKLE;
        private boolean manual;
        private boolean padded;
        private int capacity = 1 << 16;
        private long maxBytes = Long.MAX_VALUE;
        private int maxTreeSize = 1 << 16;
        private Duration linger = Duration.ZERO;
        private Duration submitTimeout = Duration.ofSeconds(10);
        private Duration keyTimeout = Duration.ofSeconds(30);

        /** Takes any context. {@code ReservedContexts} looks this constructor up for Sporf's own modules. */
        private Builder(SigningKey key, String context) {
            this.key = Objects.requireNonNull(key, "key");
            this.context = new Context(context);
        }

        /** Sets the scheme. The default is {@link Scheme#MERKLE}. */
        public Builder scheme(Scheme scheme) {
            this.scheme = Objects.requireNonNull(scheme, "scheme");
            return this;
        }

        /** Starts no thread: {@link SignQueue#process} and {@link SignQueue#close} do the work. */
        public Builder manual() {
            manual = true;
            return this;
        }

        /** Sets how many unanswered messages the queue holds. The default is 65,536. */
        public Builder capacity(int messages) {
            capacity = BuilderChecks.positive("capacity", messages);
            return this;
        }

        /**
         * Makes the queue full once its unsigned {@link OutgoingMessage}s have this many bytes, for senders that keep
         * each message until its answer. By default there is no such limit.
         */
        public Builder maxBytes(long bytes) {
            if (bytes < 1) {
                throw new IllegalArgumentException("maxBytes must be positive: " + bytes);
            }
            maxBytes = bytes;
            return this;
        }

        /**
         * Sets the most leaves in a tree, up to 2^24; the default is 65,536. It limits a batch, and
         * is where a history tree gives way to a new one. No splice crosses trees.
         */
        public Builder maxTreeSize(int leaves) {
            if (leaves > FlatTree.MAX_SIZE) {
                throw new IllegalArgumentException("maxTreeSize must be at most " + FlatTree.MAX_SIZE);
            }
            maxTreeSize = BuilderChecks.positive("maxTreeSize", leaves);
            return this;
        }

        /**
         * Pads a history tree to a round size after each batch. That shortens the splices to a batch of
         * 100 messages by about 130 bytes, and fills trees up to 1.5 times as fast. Only {@link
         * Scheme#SPLICED} is affected.
         */
        public Builder padded() {
            padded = true;
            return this;
        }

        /**
         * Starts batches at least this far apart, so that they grow. A fast key otherwise signs every few
         * messages, which costs the signer a core and each receiver a public-key operation apiece. The
         * default is zero.
         *
         * <p>A message that follows a pause is still signed at once, and so is a full batch. {@link
         * SignQueue#hurry}, {@link SignQueue#process} and {@link SignQueue#close} end the wait.
         */
        public Builder linger(Duration interval) {
            linger = BuilderChecks.notNegative("linger", interval);
            return this;
        }

        /** Sets how long {@code submit} waits for room; zero refuses at once. The default is 10 seconds. */
        public Builder submitTimeout(Duration timeout) {
            submitTimeout = BuilderChecks.notNegative("submitTimeout", timeout);
            return this;
        }

        /** Sets how long the key's future may take before its batch fails. The default is 30 seconds. */
        public Builder keyTimeout(Duration timeout) {
            keyTimeout = BuilderChecks.positive("keyTimeout", timeout);
            return this;
        }

        /** Returns a new queue, with a daemon thread of its own unless it is manual. */
        public SignQueue build() {
            SignQueue queue = new SignQueue(this);
            if (!manual) {
                Daemons.create("sign-" + context, () -> queue.loop.work(Long.MAX_VALUE))
                        .start();
            }
            return queue;
        }
    }
}
