package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.fromAlice;
import static dev.sporf.messaging.Fixture.inbox;
import static dev.sporf.messaging.Fixture.outbox;
import static dev.sporf.messaging.Fixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SignQueue;
import dev.sporf.internal.reserved.ReservedContexts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Genuine messages get through several outboxes, lost stores, failing listeners, crashes and errors. */
class NothingLostTest {
    private static final StreamId STREAM = new StreamId("alice", "lobby");

    /** Has no stack trace, since it is logged hundreds of times. */
    private static final class QuietFailure extends RuntimeException {
        private static final long serialVersionUID = 1;

        QuietFailure() {
            super("on purpose", null, false, false);
        }
    }

    private final Recorder heard = new Recorder();
    private final FlakyStore store = new FlakyStore();

    private static void offer(SequenceStore store, InboxListener listener, List<Envelope> envelopes) {
        try (Inbox inbox = inbox(store).watchAll().build(listener)) {
            for (Envelope envelope : envelopes) {
                inbox.receive(Fixture.copy(envelope));
                inbox.process();
            }
        }
    }

    private List<String> offer(List<Envelope> envelopes) {
        offer(store, heard, envelopes);
        return heard.take();
    }

    private static List<Envelope> run(SequenceStore sent, int count) {
        try (Outbox outbox = outbox(ALICE, sent)) {
            return IntStream.range(0, count)
                    .mapToObj(i -> send(outbox, "alice", "lobby"))
                    .toList();
        }
    }

    private static SequenceStore copyOf(SequenceStore original) throws IOException {
        SequenceStore copy = SequenceStore.inMemory();
        copy.save(Map.of(STREAM, original.load(STREAM)));
        return copy;
    }

    @Test
    void twoOutboxesSendAsOneSenderAndEachKeepsItsOrder() {
        List<Envelope> first = fromAlice("lobby", 20);
        List<Envelope> second = fromAlice("lobby", 20);
        List<Envelope> all = new ArrayList<>(first);
        all.addAll(second);
        Collections.shuffle(all, new Random(1));
        List<Delivery> deliveries = new ArrayList<>();
        offer(store, deliveries::add, all);

        assertThat(deliveries).hasSize(40).noneMatch(each -> each.isLate() || each.mayBeRepeat());
        assertThat(deliveries)
                .map(Delivery::envelope)
                .containsSubsequence(first)
                .containsSubsequence(second);
        assertThat(offer(all)).hasSize(40).allMatch(event -> event.startsWith("REPLAY"));
    }

    @Test
    void orderAndGapsSpanARestartWithTheSameStore() {
        SequenceStore sent = SequenceStore.inMemory();
        List<Envelope> before = run(sent, 3);
        Envelope after = run(sent, 1).get(0);

        assertThat(offer(List.of(after, before.get(1), before.get(0))))
                .containsExactly("alice 1", "alice 2", "gap alice 3-3", "alice 4");
    }

    @Test
    void aSenderWhoseStoreWasRestoredLosesNothing() throws IOException {
        SequenceStore sent = SequenceStore.inMemory();
        offer(run(sent, 1));
        SequenceStore backup = copyOf(sent);
        assertThat(offer(run(sent, 2))).containsExactly("alice 2", "alice 3");

        List<Envelope> restored = run(backup, 3);
        assertThat(offer(restored)).containsExactly("late alice 2", "late alice 3", "alice 4");
        assertThat(offer(restored)).containsExactly("REPLAY alice 2", "REPLAY alice 3", "REPLAY alice 4");
    }

    @Test
    void moreOutboxesThanARowHoldsSendAtOnce() {
        List<List<Envelope>> outboxes =
                Stream.generate(() -> fromAlice("lobby", 2)).limit(120).toList();
        for (int turn : new int[] {0, 1}) {
            List<Envelope> newestFirst = new ArrayList<>();
            outboxes.forEach(sent -> newestFirst.add(0, sent.get(turn)));
            assertThat(offer(newestFirst)).hasSize(120).containsOnly("alice " + (turn + 1));
        }

        assertThat(offer(outboxes.stream().flatMap(List::stream).toList()))
                .hasSize(240)
                .allMatch(event -> event.startsWith("REPLAY"));
    }

    @Test
    void aBacklogFromManyRestartsOutlivesAListenerThatFailsOften() {
        SequenceStore sent = SequenceStore.inMemory();
        List<Envelope> all = new ArrayList<>(run(sent, 800));
        Stream.generate(() -> run(sent, 2)).limit(100).forEach(all::addAll);
        try (Inbox inbox = inbox(store).build(delivery -> {
            if (delivery.envelope().sequence() % 2 == 1) {
                throw new QuietFailure();
            }
        })) {
            all.forEach(inbox::receive);
        }
        try (Inbox inbox = inbox(store).build(heard)) {
            all.forEach(inbox::receive);
        }

        assertThat(heard.take())
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 1000)
                        .mapToObj(n -> (n % 2 == 1 ? "late repeat alice " : "REPLAY alice ") + n)
                        .toList());
        assertThat(offer(run(sent, 1))).containsExactly("alice 1001");
    }

    @Test
    void aLambdaGetsALateMessage() {
        List<Envelope> sent = fromAlice("lobby", 2);
        List<Delivery> deliveries = new ArrayList<>();
        offer(store, deliveries::add, List.of(sent.get(1)));
        offer(store, deliveries::add, sent);

        assertThat(deliveries).map(Delivery::envelope).containsExactly(sent.get(1), sent.get(0));
        assertThat(deliveries).map(Delivery::isLate).containsExactly(false, true);
    }

    @Test
    void aMessageWhoseListenerThrewIsDeliveredAgainUntilItReturns() {
        List<Envelope> sent = fromAlice("lobby", 3);
        try (Inbox inbox = inbox(store).watchAll().build(delivery -> {
            if (delivery.envelope().sequence() != 2) {
                throw new OutOfMemoryError("on purpose");
            }
        })) {
            for (int round = 0; round < 2; round++) {
                sent.forEach(inbox::receive);
                inbox.process();
            }
            Inbox.Stats stats = inbox.stats();
            assertThat(List.of(stats.delivered(), stats.failed(), stats.rejected(), stats.pending()))
                    .containsExactly(5L, 4L, 1L, 0L);
        }
        assertThat(offer(List.of(Fixture.forge(sent.get(0), 1)))).containsExactly("BAD_SIGNATURE alice 1");
        assertThat(offer(sent)).containsExactly("late repeat alice 1", "REPLAY alice 2", "repeat alice 3");
        assertThat(offer(sent)).containsExactly("REPLAY alice 1", "REPLAY alice 2", "REPLAY alice 3");
    }

    @Test
    void aProcessThatDiesInsideTheListenerLosesNothing() {
        List<Envelope> sent = fromAlice("lobby", 3);
        List<SequenceStore> atDeath = new ArrayList<>();
        InboxListener dying = delivery -> {
            try {
                atDeath.add(copyOf(store));
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        };
        offer(store, dying, sent.subList(0, 2));
        offer(atDeath.get(1), heard, sent);

        assertThat(heard.take()).containsExactly("REPLAY alice 1", "repeat alice 2", "alice 3");
    }

    @Test
    void aWriteWhoseOutcomeIsUnknownLosesNothing() {
        List<Envelope> sent = fromAlice("lobby", 1);
        store.failAfterSaving = true;
        assertThat(offer(sent)).containsExactly("UNDECIDED alice 1");
        store.failAfterSaving = false;
        store.failConfirmations = true;
        assertThat(offer(sent)).containsExactly("repeat alice 1");
        store.failConfirmations = false;
        assertThat(offer(sent)).containsExactly("repeat alice 1");
        assertThat(offer(sent)).containsExactly("REPLAY alice 1");
    }

    @Test
    void aFaultInARoundRejectsItsEnvelopesAndTheInboxGoesOn() {
        List<Envelope> sent = fromAlice("lobby", 3);
        byte[] tooShort = {1};
        Envelope poison; // Genuine, but reading its number throws. No caller can make such an envelope.
        try (SignQueue signer = ReservedContexts.signQueue(ALICE, Envelope.signatureContext(Fixture.CONTEXT))
                .build()) {
            poison = new Envelope(STREAM, tooShort, 0, signer.submit(tooShort).join());
        }
        List<Object> answers = new CopyOnWriteArrayList<>();
        Inbox inbox = Inbox.builder(Fixture.KEYS, Fixture.SENDERS, Fixture.CONTEXT, store)
                .gapTimeout(Duration.ofDays(1))
                .build(new InboxListener() {
                    @Override
                    public void delivered(Delivery delivery) {
                        answers.add(delivery.envelope().channel());
                    }

                    @Override
                    public void rejected(Rejection rejection) {
                        answers.add(rejection.reason());
                        throw new OutOfMemoryError("on purpose");
                    }
                });
        inbox.receive(fromAlice("attic", 1).get(0));
        inbox.receive(sent.get(2));
        try (Watch lobby = inbox.open("lobby")) {
            lobby.backlog().join();
        }
        List.of(sent.get(0), poison).forEach(inbox::receive);
        try (Watch lobby = inbox.open("lobby")) {
            assertThat(lobby.backlog().join().messages()).isEqualTo(2);
        }
        assertThat(answers).hasSize(3).containsOnly(Rejection.Reason.UNDECIDED);

        sent.forEach(inbox::receive);
        inbox.close();
        assertThat(answers.subList(3, answers.size())).containsExactly("attic", "lobby", "lobby", "lobby");
        assertThat(inbox.stats().toString()).startsWith("delivered=4 rejected=3 gaps=0 pending=0 pendingBytes=0 ");
    }

    @Test
    void anErrorInAnOutboxFailsOneMessageAndLeavesNoGap() {
        AtomicBoolean brokenLoad = new AtomicBoolean(true);
        AtomicBoolean brokenSave = new AtomicBoolean(true);
        SequenceStore faulty = new SequenceStore() {
            @Override
            public Sequences load(StreamId stream) throws IOException {
                throwOnce(brokenLoad);
                return store.load(stream);
            }

            @Override
            public void save(Map<StreamId, Sequences> changes) throws IOException {
                throwOnce(brokenSave);
                store.save(changes);
            }
        };
        try (Outbox outbox = Outbox.builder(ALICE, Fixture.CONTEXT, faulty).build()) {
            for (int i = 0; i < 2; i++) {
                assertThatThrownBy(outbox.send("alice", "lobby", new byte[0])::join)
                        .hasRootCauseInstanceOf(OutOfMemoryError.class);
            }
            assertThat(send(outbox, "alice", "lobby").sequence()).isEqualTo(1);
        }
    }

    private static void throwOnce(AtomicBoolean broken) {
        if (broken.getAndSet(false)) {
            throw new OutOfMemoryError("on purpose");
        }
    }
}
