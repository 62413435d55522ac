package dev.sporf.jmh.wave;

import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * A synthetic record of what one server receives. It depends only on its seed, load and length.
 *
 * <p>A conversation is one author, on one of the signers, and one reader, who logs in and out. Load
 * rises with the number of conversations, so the locality of each stays the same. Times are in
 * microseconds. Immutable.
 *
 * <p>Absences are longer than a replay. So that the logins still bring their full share of work, the
 * trace begins with the earlier messages that they will force, at negative times.
 */
final class Trace {
    static final int SIGNERS = 65;
    static final int BATCH_MICROS = 5_000;
    static final int SECOND = 1_000_000;

    /** The range of a visit's or an absence's length. */
    private static final int SHORTEST_SPELL = 10 * SECOND;

    private static final int LONGEST_SPELL = 30 * SECOND;

    /**
     * The share of a user's Google Wave updates that came within so many seconds of the one before:
     * Table 5 of the paper on spliced signatures. It ends at 20 s; the last step is a guess.
     */
    private static final double[] SHARE = {0, .12, .45, .55, .91, .95, .968, .978, 1};

    private static final double[] SECONDS = {0, .2, .5, 1, 2, 5, 10, 20, 60};

    /** Conversations begin this long before the trace does, so that it starts in a steady state. */
    private static final long PREHISTORY = 150L * SECOND;

    private static final int CONVERSATION_BITS = 24;
    private static final int TIME_SHIFT = CONVERSATION_BITS + 2;

    enum Kind {
        LOGIN,
        LOGOUT,
        MESSAGE
    }

    private static final Kind[] KINDS = Kind.values();

    final int conversations;

    /** Time, kind and conversation in one number, so that a million events sort in place. */
    private final long[] events;

    /**
     * Draws a trace. If its messages are {@code batched}, it leaves out an earlier message whose batch
     * was verified for another reader before time 0, since nothing would remain to do for it.
     */
    Trace(long seed, int messagesPerSecond, int seconds, boolean batched) {
        conversations = (int) Math.round(messagesPerSecond * meanPause());
        if (conversations >= 1 << CONVERSATION_BITS) {
            throw new IllegalArgumentException("the load is too high to trace: " + messagesPerSecond);
        }
        SplittableRandom random = new SplittableRandom(seed);
        LongStream.Builder all = LongStream.builder();
        BitSet verifiedEarly = new BitSet();
        for (int conversation = 0; conversation < conversations; conversation++) {
            draw(conversation, (long) seconds * SECOND, random.split(), all, verifiedEarly);
        }
        events = all.build()
                .filter(event -> !batched || event >= 0 || !verifiedEarly.get((int) -(event >> TIME_SHIFT)))
                .sorted()
                .toArray();
    }

    /** Adds one conversation's events. An earlier batch is known by how long before time 0 it was signed. */
    private static void draw(int conversation, long end, SplittableRandom random, LongConsumer all, BitSet verified) {
        long written = pause(random) - PREHISTORY;
        boolean present = random.nextBoolean();
        for (long from = -PREHISTORY - random.nextLong(LONGEST_SPELL); from < end; present = !present) {
            long until = from + random.nextLong(SHORTEST_SPELL, LONGEST_SPELL);
            if (until > 0) {
                all.accept(event(Math.max(from, 0), present ? Kind.LOGIN : Kind.LOGOUT, conversation));
            }
            for (; written < Math.min(until, end); written += pause(random)) {
                long sent = nextBatch(written, signer(conversation));
                long wanted = present ? sent : until;
                if (sent >= 0 || (wanted >= 0 && wanted < end)) {
                    all.accept(event(sent, Kind.MESSAGE, conversation));
                } else if (wanted < 0 && sent >= -LONGEST_SPELL) {
                    verified.set((int) -sent);
                }
            }
            from = until;
        }
    }

    private static double meanPause() {
        double mean = 0;
        for (int i = 1; i < SHARE.length; i++) {
            mean += (SHARE[i] - SHARE[i - 1]) * (SECONDS[i] + SECONDS[i - 1]) / 2;
        }
        return mean;
    }

    /** Draws the time to an author's next message, evenly within a step of the table. */
    static long pause(SplittableRandom random) {
        double share = random.nextDouble();
        int step = 1;
        while (SHARE[step] <= share) {
            step++;
        }
        return (long) (SECOND * random.nextDouble(SECONDS[step - 1], SECONDS[step]));
    }

    /** Each signer has its own phase, so the messages of one moment are exactly one batch. */
    private static long nextBatch(long time, int signer) {
        int phase = signer * BATCH_MICROS / SIGNERS;
        return time + Math.floorMod(phase - time, BATCH_MICROS);
    }

    @SuppressWarnings("EnumOrdinal") // The number never leaves this object.
    private static long event(long time, Kind kind, int conversation) {
        return (((time << 2) | kind.ordinal()) << CONVERSATION_BITS) | conversation;
    }

    static int signer(int conversation) {
        return conversation % SIGNERS;
    }

    int size() {
        return events.length;
    }

    long time(int event) {
        return events[event] >> TIME_SHIFT;
    }

    Kind kind(int event) {
        return KINDS[(int) (events[event] >> CONVERSATION_BITS) & 3];
    }

    int conversation(int event) {
        return (int) events[event] & ((1 << CONVERSATION_BITS) - 1);
    }
}
