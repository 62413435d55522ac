package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.BOB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded histories of crashes, failing stores and an unreliable network. */
class ChannelPropertiesTest {
    private static final List<String> CHANNELS = List.of("lobby", "attic", "cellar");

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noNumberIsReleasedTwice(int seed) {
        Random random = new Random(seed);
        FlakyStore store = new FlakyStore();
        List<Envelope> released = new ArrayList<>();
        Outbox outbox = Fixture.outbox(ALICE, store);
        for (int step = 0; step < 300; step++) {
            store.failLoads = random.nextInt(10) == 0;
            store.failSaves = random.nextInt(6) == 0;
            store.failAfterSaving = random.nextInt(6) == 0;
            var unused = outbox.send("alice", channel(random), new byte[0]).thenAccept(released::add);
            int fate = random.nextInt(20);
            if (fate < 5) {
                outbox.process();
            } else if (fate == 5) {
                outbox = Fixture.outbox(ALICE, store); // A crash: the old one never runs again.
            }
        }
        assertThat(released).hasSizeGreaterThan(50);
        for (String channel : CHANNELS) {
            assertThat(released.stream()
                            .filter(envelope -> envelope.channel().equals(channel))
                            .map(Envelope::sequence))
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachGenuineMessageIsDeliveredOnceInOrderAndNothingElseIs(int seed) {
        Random random = new Random(seed);
        List<Envelope> sent = conversation(random);
        Judge judge = new Judge(sent);
        FlakyStore store = new FlakyStore();
        AtomicLong clock = new AtomicLong();
        Inbox.Builder builder = Fixture.inbox(store)
                .nanoClock(clock::get)
                .maxBytes(seed % 2 == 0 ? 1 << 20 : 1 + random.nextInt(20_000));
        Inbox inbox = builder.build(judge);
        List<Watch> watches = new ArrayList<>();
        for (Envelope envelope : mangle(sent, random)) {
            store.failLoads = random.nextInt(30) == 0;
            store.failSaves = random.nextInt(30) == 0;
            clock.addAndGet(random.nextInt(300_000_000));
            judge.offer(inbox, envelope);
            int fate = random.nextInt(40);
            if (fate < 4) {
                watches.add(inbox.open(channel(random)));
            } else if (fate < 9 && !watches.isEmpty()) {
                watches.remove(0).close();
            } else if (fate == 9) {
                inbox = builder.build(judge); // A crash, which loses what the old one held.
                judge.unanswered.clear();
            } else if (fate < 25) {
                inbox.process();
            }
        }
        // The senders offer everything again, as they would until each message is acknowledged.
        store.failLoads = false;
        store.failSaves = false;
        for (Envelope envelope : sent) {
            judge.offer(inbox, Fixture.copy(envelope));
        }
        inbox.close();

        assertThat(judge.faults).isEmpty();
        assertThat(judge.unanswered).isEmpty();
        assertThat(judge.missing).isEmpty();
        assertThat(judge.accepted).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(inbox.stats().pendingBytes()).isZero();
    }

    private static String channel(Random random) {
        return CHANNELS.get(random.nextInt(CHANNELS.size()));
    }

    private static List<Envelope> conversation(Random random) {
        List<CompletableFuture<Envelope>> sent = new ArrayList<>();
        try (Outbox alice = Fixture.outbox(ALICE);
                Outbox bob = Fixture.outbox(BOB)) {
            for (int i = 0; i < 80; i++) {
                boolean first = random.nextBoolean();
                Outbox outbox = first ? alice : bob;
                sent.add(outbox.send(first ? "alice" : "bob", channel(random), new byte[] {(byte) i}));
                if (random.nextInt(3) == 0) {
                    outbox.process();
                }
            }
        }
        return sent.stream().map(CompletableFuture::join).toList();
    }

    /** Drops, repeats, forges and reorders. */
    private static List<Envelope> mangle(List<Envelope> sent, Random random) {
        List<Envelope> network = new ArrayList<>();
        for (Envelope envelope : sent) {
            for (int copies = random.nextInt(10) == 0 ? 0 : 1 + random.nextInt(2); copies > 0; copies--) {
                network.add(Math.max(0, network.size() - random.nextInt(15)), Fixture.copy(envelope));
            }
            if (random.nextInt(5) == 0) {
                Envelope forged = Fixture.forge(envelope, envelope.sequence() + random.nextInt(3));
                network.add(random.nextInt(network.size() + 1), forged);
            }
        }
        return network;
    }

    /** Holds a listener's calls to its contract. It collects faults, since an inbox swallows what is thrown. */
    private static final class Judge implements InboxListener {
        final List<String> faults = new ArrayList<>();
        final Set<Envelope> unanswered = Collections.newSetFromMap(new IdentityHashMap<>());
        final List<Envelope> accepted = new ArrayList<>();
        final Set<String> missing = new HashSet<>();
        private final Map<StreamId, Long> highest = new HashMap<>();
        private final Set<Envelope> genuine;

        Judge(List<Envelope> sent) {
            genuine = Set.copyOf(sent);
        }

        void offer(Inbox inbox, Envelope envelope) {
            unanswered.add(envelope);
            inbox.receive(envelope);
        }

        @Override
        public void delivered(Delivery delivery) {
            Envelope envelope = answer(delivery.envelope());
            advance(envelope.stream(), envelope.sequence());
            accepted.add(envelope);
        }

        @Override
        public void gap(StreamId stream, long first, long last) {
            for (long sequence = first; sequence <= last; sequence++) {
                advance(stream, sequence);
                missing.add(stream + " " + sequence);
            }
        }

        @Override
        public void late(Delivery delivery) {
            Envelope envelope = answer(delivery.envelope());
            check(missing.remove(envelope.stream() + " " + envelope.sequence()), "not in a gap: " + envelope);
            accepted.add(envelope);
        }

        @Override
        public void rejected(Rejection rejection) {
            boolean forged = !genuine.contains(answer(rejection.envelope()));
            check(forged == (rejection.reason() == Rejection.Reason.BAD_SIGNATURE), "wrong cause: " + rejection);
        }

        private Envelope answer(Envelope envelope) {
            check(unanswered.remove(envelope), "answered twice: " + envelope);
            return envelope;
        }

        private void advance(StreamId stream, long sequence) {
            check(highest.merge(stream, 1L, Long::sum) == sequence, "out of order: " + sequence + " of " + stream);
        }

        private void check(boolean holds, String fault) {
            if (!holds) {
                faults.add(fault);
            }
        }
    }
}
