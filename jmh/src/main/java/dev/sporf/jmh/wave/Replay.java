package dev.sporf.jmh.wave;

import dev.sporf.IncomingMessage;
import dev.sporf.Scheme;
import dev.sporf.VerificationException;
import dev.sporf.VerifyQueue;
import dev.sporf.VerifyingKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Plays a trace into a real, lazy {@link VerifyQueue} on one thread, under a virtual clock.
 *
 * <p>Each step submits all that has arrived, and then forces the oldest message that a reader waits
 * for. The clock advances by the CPU time of the step, or to the next event if there is nothing to
 * do. So the verifier has exactly one core, however busy the machine is. Times are in microseconds
 * unless their names say otherwise. Not thread-safe, and good for one run.
 */
final class Replay {
    /** A verifier this far behind is overloaded, and the run ends. */
    static final int GIVE_UP = 2 * Trace.SECOND;

    /** So is one whose delay grows by this much a second over the last three seconds. */
    static final int MAX_GROWTH = 50_000;

    static final int WARM_UP = 3 * Trace.SECOND;

    private static final byte[] NONE = {};

    private final Scheme scheme;
    private final int load;
    private final int seconds;
    private final Trace trace;
    private final boolean[] present;

    /** The newest message of each conversation whose reader is away; it links to the older ones. */
    private final @Nullable Message[] unread;

    private final Deque<Message> wanted = new ArrayDeque<>();
    private final List<Message> answered = new ArrayList<>();
    private final LongStream.Builder latencies = LongStream.builder();

    /** For each second: the total and the count of the delays at which messages were forced. */
    private final long[] delays;

    private final long[] forces;

    private int cursor;
    private long nowNanos;
    private long idleNanos;
    private long arrived;
    private long watched;
    private @Nullable VerificationException rejection;

    Replay(Scheme scheme, long seed, int load, int seconds) {
        this.scheme = scheme;
        this.load = load;
        this.seconds = seconds;
        trace = new Trace(seed, load, seconds, scheme != Scheme.SIMPLE);
        present = new boolean[trace.conversations];
        unread = new Message[trace.conversations];
        delays = new long[seconds];
        forces = new long[seconds];
    }

    /** Runs the trace. {@code cpuNanos} says how much work this thread has done so far. */
    Outcome run(ToLongFunction<VerifyQueue> cpuNanos) {
        try (Signers signers = new Signers(trace, scheme)) {
            // It is never closed: it has no thread, and closing would verify what nobody asked for.
            VerifyQueue queue = VerifyQueue.builder(signers.keys(), Signers.CONTEXT)
                    .lazy()
                    .manual()
                    .capacity(Integer.MAX_VALUE)
                    .maxBytes(Long.MAX_VALUE)
                    .build();
            while (trace.time(cursor) < 0) {
                play(cursor++, signers, queue);
            }
            arrived = 0;
            LongSupplier cpu = () -> cpuNanos.applyAsLong(queue);
            boolean keptUp = playUntil(WARM_UP, signers, queue, cpu);
            long startNanos = keptUp ? nowNanos : 0;
            long startChecks = keptUp ? queue.stats().publicKeyOperations() : 0;
            idleNanos = keptUp ? 0 : idleNanos;
            keptUp = keptUp && playUntil((long) seconds * Trace.SECOND, signers, queue, cpu);
            if (rejection != null) {
                throw new IllegalStateException("a genuine message was rejected: " + rejection, rejection);
            }
            long[] sorted = latencies.build().sorted().toArray();
            double nanos = (double) (nowNanos - startNanos);
            return new Outcome(
                    scheme,
                    load,
                    !keptUp || !isSteady(),
                    percentile(sorted, 0.5),
                    percentile(sorted, 0.9),
                    percentile(sorted, 0.99),
                    (double) watched / arrived,
                    (queue.stats().publicKeyOperations() - startChecks) * 1e9 / nanos,
                    1 - idleNanos / nanos);
        }
    }

    /** Returns false if the verifier fell too far behind. */
    private boolean playUntil(long end, Signers signers, VerifyQueue queue, LongSupplier cpu) {
        long cpuBefore = cpu.getAsLong();
        for (long now = nowNanos / 1000; now < end; now = nowNanos / 1000) {
            while (cursor < trace.size() && trace.time(cursor) <= now) {
                play(cursor++, signers, queue);
            }
            Message oldest = oldestWanted();
            if (oldest != null) {
                long delay = now - oldest.wantedAt;
                if (delay > GIVE_UP) {
                    return false;
                }
                delays[(int) (now / Trace.SECOND)] += delay;
                forces[(int) (now / Trace.SECOND)]++;
                queue.force(oldest);
            }
            long cpuAfter = cpu.getAsLong();
            nowNanos += cpuAfter - cpuBefore;
            cpuBefore = cpuAfter;
            recordAnswers();
            if (oldestWanted() == null) {
                long wakeNanos = 1000 * (cursor < trace.size() ? trace.time(cursor) : end);
                idleNanos += Math.max(0, wakeNanos - nowNanos);
                nowNanos = Math.max(nowNanos, wakeNanos);
            }
        }
        return true;
    }

    private void play(int event, Signers signers, VerifyQueue queue) {
        int conversation = trace.conversation(event);
        switch (trace.kind(event)) {
            case LOGIN -> {
                present[conversation] = true;
                for (Message message = unread[conversation]; message != null; message = message.older) {
                    want(message, trace.time(event));
                }
                unread[conversation] = null;
            }
            case LOGOUT -> present[conversation] = false;
            case MESSAGE -> {
                Message message = new Message(signers.next(), unread[conversation]);
                queue.submit(message);
                message.signed = null;
                arrived++;
                if (present[conversation]) {
                    watched++;
                    want(message, trace.time(event));
                } else {
                    unread[conversation] = message;
                }
            }
        }
    }

    private void want(Message message, long time) {
        message.wantedAt = time;
        if (!message.verified) {
            wanted.add(message);
        } else if (nowNanos / 1000 >= WARM_UP) {
            latencies.add(Math.max(0, nowNanos / 1000 - time));
        }
    }

    private @Nullable Message oldestWanted() {
        while (!wanted.isEmpty() && wanted.element().verified) {
            wanted.remove();
        }
        return wanted.peek();
    }

    /** An answer counts as given when its step ends. */
    private void recordAnswers() {
        long now = nowNanos / 1000;
        if (now >= WARM_UP) {
            answered.forEach(message -> latencies.add(now - message.wantedAt));
        }
        answered.clear();
    }

    /** A short run can end before an overload has shown in the percentiles, but not in the trend. */
    private boolean isSteady() {
        int last = seconds - 1;
        return forces[last] > 0
                && forces[last - 2] > 0
                && delays[last] / forces[last] - delays[last - 2] / forces[last - 2] <= 2L * MAX_GROWTH;
    }

    private static double percentile(long[] sorted, double share) {
        return sorted.length == 0 ? Double.NaN : sorted[(int) Math.ceil(share * sorted.length) - 1] / 1000.0;
    }

    private final class Message implements IncomingMessage {
        final @Nullable Message older;

        /** Dropped once it is submitted. */
        Signers.@Nullable Signed signed;

        /** When it arrived or, if its reader was away, when the reader came back. */
        long wantedAt = -1;

        boolean verified;

        Message(Signers.Signed signed, @Nullable Message older) {
            this.signed = signed;
            this.older = older;
        }

        @Override
        public byte[] message() {
            return signed == null ? NONE : signed.message();
        }

        @Override
        public byte[] signature() {
            return signed == null ? NONE : signed.signature();
        }

        @Override
        public void verified(VerifyingKey author) {
            verified = true;
            if (wantedAt >= 0) {
                answered.add(this);
            }
        }

        @Override
        public void rejected(VerificationException failure) {
            rejection = failure;
            verified = true;
        }
    }
}
