package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.BOB;
import static dev.sporf.messaging.Fixture.CONTEXT;
import static dev.sporf.messaging.Fixture.KEYS;
import static dev.sporf.messaging.Fixture.SENDERS;
import static dev.sporf.messaging.Fixture.fromAlice;
import static dev.sporf.messaging.Fixture.inbox;
import static dev.sporf.messaging.Fixture.outbox;
import static dev.sporf.messaging.Fixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When an inbox verifies, and what that costs. */
class InboxTest {
    private final Recorder heard = new Recorder();

    @Test
    void anUnwatchedChannelCostsNothingAndOpensWithOneCheck() {
        FlakyStore store = new FlakyStore();
        try (Inbox inbox = Inbox.builder(KEYS, SENDERS, CONTEXT, store).build(heard)) {
            fromAlice("lobby", 214).forEach(inbox::receive);
            fromAlice("attic", 3).forEach(inbox::receive);
            inbox.process();
            assertThat(heard.take()).isEmpty();
            assertThat(inbox.stats().publicKeyOperations()).isZero();

            assertThat(inbox.open("lobby").backlog().join()).hasToString("214 messages, 1 signature check");

            assertThat(heard.take())
                    .isEqualTo(IntStream.rangeClosed(1, 214)
                            .mapToObj(n -> "alice " + n)
                            .toList());
            assertThat(inbox.stats().pending()).isEqualTo(3);
            assertThat(List.of(store.loads, store.saves)).containsExactly(1, 2);
        }
        assertThat(heard.take()).containsExactly("alice 1", "alice 2", "alice 3");
    }

    @Test
    void aChannelIsWatchedUntilItsLastWatchCloses() {
        List<Envelope> sent = fromAlice("lobby", 2);
        try (Inbox inbox = inbox().build(heard)) {
            Watch first = inbox.open("lobby");
            Watch second = inbox.open("lobby");
            first.close();
            first.close();
            inbox.receive(sent.get(0));
            inbox.process();
            assertThat(heard.take()).containsExactly("alice 1");

            second.close();
            inbox.receive(sent.get(1));
            inbox.process();
            assertThat(heard.take()).isEmpty();
            assertThat(inbox.open("lobby").backlog().join()).hasToString("1 message, 1 signature check");
        }
    }

    @Test
    void sendersInterleaveAsTheyArrivedAndEachChainCostsOneCheck() {
        try (Outbox alice = outbox(ALICE);
                Outbox bob = outbox(BOB);
                Inbox inbox = inbox().build(heard)) {
            for (int i = 0; i < 2; i++) {
                inbox.receive(send(bob, "bob", "lobby"));
                inbox.receive(send(alice, "alice", "lobby"));
            }
            assertThat(inbox.open("lobby").backlog().join()).isEqualTo(new Watch.Cost(4, 2));
            assertThat(heard.take()).containsExactly("bob 1", "alice 1", "bob 2", "alice 2");
        }
    }

    @Test
    void aFullInboxDeliversItsOldestChannelsAndDropsNothing() {
        List<String> channels = new ArrayList<>();
        try (Outbox outbox = outbox(ALICE);
                Inbox inbox = inbox().maxBytes(20_000)
                        .build(delivery -> channels.add(delivery.envelope().channel()))) {
            for (int i = 0; i < 100; i++) {
                inbox.receive(send(outbox, "alice", "room " + i));
                assertThat(inbox.stats().pendingBytes()).isLessThanOrEqualTo(20_000);
            }
            assertThat(inbox.stats().pending()).isBetween(10L, 25L);
        }
        assertThat(channels)
                .isEqualTo(IntStream.range(0, 100).mapToObj(i -> "room " + i).toList());
    }

    @Test
    void threadsThatOverfillAnInboxAllGetThrough() {
        try (Inbox inbox = Inbox.builder(KEYS, SENDERS, CONTEXT, SequenceStore.inMemory())
                .maxBytes(10_000)
                .build(heard)) {
            IntStream.range(0, 4)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> {
                                for (Envelope envelope : fromAlice("room " + i, 50)) {
                                    inbox.receive(envelope);
                                    inbox.open("room " + envelope.sequence() % 9)
                                            .close();
                                }
                            },
                            work -> new Thread(work).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        assertThat(heard.take()).hasSize(200).allMatch(event -> event.startsWith("alice "));
    }

    @Test
    void aListenerMayThrowAndMayUseTheInbox() {
        List<Envelope> sent = fromAlice("lobby", 3);
        AtomicReference<Inbox> self = new AtomicReference<>();
        self.set(inbox().watchAll().build(delivery -> {
            heard.delivered(delivery);
            int sequence = (int) delivery.envelope().sequence();
            if (sequence == 1) {
                self.get().receive(sent.get(2));
                self.get().close();
                throw new IllegalStateException("a listener's bug, on purpose");
            }
        }));
        self.get().receive(sent.get(0));
        self.get().receive(sent.get(1));
        self.get().process();

        assertThat(heard.take()).containsExactly("alice 1", "alice 2", "alice 3");
    }

    @Test
    void aClosedInboxRefusesWork() {
        Inbox inbox =
                Inbox.builder(KEYS, SENDERS, CONTEXT, SequenceStore.inMemory()).build(heard);
        inbox.close();
        inbox.close();
        inbox.process();

        assertThatThrownBy(() -> inbox.receive(fromAlice("lobby", 1).get(0))).hasMessage("the inbox is closed");
        assertThatThrownBy(() -> inbox.open("lobby")).hasMessage("the inbox is closed");
    }
}
