package dev.sporf.messaging;

import dev.sporf.KeyRing;
import dev.sporf.internal.threads.Daemons;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Verifies envelopes when someone looks at their channel, and delivers each genuine one once, in order.
 *
 * <pre>{@code
 * try (Inbox inbox = Inbox.builder(keys, senders, "chat", store).build(delivery -> show(delivery))) {
 *     inbox.receive(Envelope.parse(bytes));         // costs no public-key operation
 *     try (Watch lobby = inbox.open("lobby")) {
 *         System.out.println(lobby.backlog().join());   // 214 messages, 1 signature check
 *     }
 * }
 * }</pre>
 *
 * <p>Nothing is dropped for want of room. A full inbox verifies and delivers its oldest channels,
 * watched or not, and so does one that closes.
 *
 * <p>Thread-safe. The listener, and stages that depend on a backlog, run on the thread that does the
 * inbox's work: they may receive and open, but must not wait for this inbox.
 */
public final class Inbox implements AutoCloseable {
    private final InboxLoop loop;

    private Inbox(InboxLoop loop) {
        this.loop = loop;
    }

    /**
     * Starts to configure an inbox for the envelopes of outboxes with the same {@code context}.
     *
     * @throws IllegalArgumentException unless the context has 1 to 241 bytes of UTF-8
     */
    public static Builder builder(KeyRing keys, SenderTrust senders, String context, SequenceStore store) {
        return new Builder(keys, senders, context, store);
    }

    /**
     * Takes an envelope, whose answer goes to the listener. If that overfills the inbox, this returns
     * once there is room again.
     *
     * @throws IllegalStateException if the inbox is closed
     */
    public void receive(Envelope envelope) {
        loop.receive(Objects.requireNonNull(envelope, "envelope"));
    }

    /**
     * Verifies a channel's backlog now, and its new envelopes as they come, until the watch is closed.
     *
     * @throws IllegalArgumentException if the name is not as {@link StreamId} requires
     * @throws IllegalStateException if the inbox is closed
     */
    public Watch open(String channel) {
        StreamId.checkName("channel", channel);
        return loop.open(channel);
    }

    /**
     * Returns once all that watched channels received before has its answer, or waits behind a gap.
     * A manual inbox does the work on this thread. Inside a callback, it does not wait.
     */
    public void process() {
        loop.drain(false);
    }

    /** Returns the counts so far. */
    public Stats stats() {
        return loop.stats();
    }

    /** Refuses new envelopes, and answers all that it holds, waiting for no gap. It may be called again. */
    @Override
    public void close() {
        loop.drain(true);
    }

    /** An inbox's counts at one moment. Immutable. */
    public static final class Stats {
        private final long delivered;
        private final long failed;
        private final long rejected;
        private final long gaps;
        private final long pending;
        private final long pendingBytes;
        private final long publicKeyOperations;

        Stats(
                long delivered,
                long failed,
                long rejected,
                long gaps,
                long pending,
                long pendingBytes,
                long publicKeyOperations) {
            this.delivered = delivered;
            this.failed = failed;
            this.rejected = rejected;
            this.gaps = gaps;
            this.pending = pending;
            this.pendingBytes = pendingBytes;
            this.publicKeyOperations = publicKeyOperations;
        }

        /** Returns the number of messages delivered, late ones and repeats included. */
        public long delivered() {
            return delivered;
        }

        /** Returns the number of those deliveries in which the listener threw. */
        public long failed() {
            return failed;
        }

        /** Returns the number of envelopes rejected, replays included. */
        public long rejected() {
            return rejected;
        }

        /** Returns the number of gaps reported. */
        public long gaps() {
            return gaps;
        }

        /** Returns the number of envelopes without an answer. */
        public long pending() {
            return pending;
        }

        /** Returns the estimate of their memory that {@link Builder#maxBytes} limits. */
        public long pendingBytes() {
            return pendingBytes;
        }

        /**
         * Returns the number of head signatures checked. Choosing between two differing copies of a message adds one
         * or two, even if the inbox remembers their heads and does no new operation.
         */
        public long publicKeyOperations() {
            return publicKeyOperations;
        }

        @Override
        public String toString() {
            return "delivered=" + delivered + " rejected=" + rejected + " gaps=" + gaps + " pending=" + pending
                    + " pendingBytes=" + pendingBytes + " publicKeyOperations=" + publicKeyOperations + " failed="
                    + failed;
        }
    }

    /** Configures an {@link Inbox}. A bad value is refused at once. Not thread-safe. */
    public static final class Builder {
        private final KeyRing keys;
        private final SenderTrust senders;
        private final String signatureContext;
        private final SequenceStore store;
        private boolean manual;
        private boolean watchAll;
        private long maxBytes = 64L << 20;
        private Duration gapTimeout = Duration.ofSeconds(1);
        private LongSupplier clock = System::nanoTime;

        private Builder(KeyRing keys, SenderTrust senders, String context, SequenceStore store) {
            this.keys = Objects.requireNonNull(keys, "keys");
            this.senders = Objects.requireNonNull(senders, "senders");
            this.signatureContext = Envelope.signatureContext(context);
            this.store = Objects.requireNonNull(store, "store");
        }

        /** Starts no thread: {@link Inbox#open}, {@link Inbox#process} or a receipt that overfills does the work. */
        public Builder manual() {
            manual = true;
            return this;
        }

        /** Treats every channel as open. */
        public Builder watchAll() {
            watchAll = true;
            return this;
        }

        /** Sets about how much memory unanswered envelopes may take. The default is 64 MiB; caches add up to 7 MiB. */
        public Builder maxBytes(long bytes) {
            if (bytes < 1) {
                throw new IllegalArgumentException("maxBytes must be at least 1, not " + bytes);
            }
            maxBytes = bytes;
            return this;
        }

        /**
         * Sets how long after its arrival a message waits for earlier ones that are missing. The
         * default is 1 second. Zero suits a transport that keeps the order.
         */
        public Builder gapTimeout(Duration timeout) {
            if (timeout.isNegative()) {
                throw new IllegalArgumentException("gapTimeout must not be negative: " + timeout);
            }
            gapTimeout = timeout;
            return this;
        }

        Builder nanoClock(LongSupplier clock) {
            this.clock = clock;
            return this;
        }

        /** Returns a new inbox, with a daemon thread of its own unless it is manual. */
        public Inbox build(InboxListener listener) {
            InboxLoop loop = new InboxLoop(
                    new InboxLoop.Settings(manual, watchAll, maxBytes, TimeUnit.NANOSECONDS.convert(gapTimeout), clock),
                    new Authenticator(keys, senders, signatureContext),
                    store,
                    Objects.requireNonNull(listener, "listener"));
            if (!manual) {
                Daemons.create("inbox", loop::work).start();
            }
            return new Inbox(loop);
        }
    }
}
