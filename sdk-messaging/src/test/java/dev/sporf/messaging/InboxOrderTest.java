package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.fromAlice;
import static dev.sporf.messaging.Fixture.inbox;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Order, gaps and replays. */
class InboxOrderTest {
    private static final List<Envelope> SENT = fromAlice("lobby", 30);
    private static final long SECOND = 1_000_000_000L;

    private final Recorder heard = new Recorder();
    private final FlakyStore store = new FlakyStore();
    private final AtomicLong clock = new AtomicLong();

    private Inbox start() {
        return inbox(store).nanoClock(clock::get).watchAll().build(heard);
    }

    private List<String> offer(Inbox inbox, int... sequences) {
        for (int sequence : sequences) {
            inbox.receive(Fixture.copy(SENT.get(sequence - 1)));
            inbox.process();
        }
        inbox.process();
        return heard.take();
    }

    @Test
    void waitsForAMessageThatWasOvertaken() {
        try (Inbox inbox = start()) {
            assertThat(offer(inbox, 1, 3, 4)).containsExactly("alice 1");
            clock.set(SECOND - 1);
            assertThat(offer(inbox)).isEmpty();
            assertThat(offer(inbox, 2)).containsExactly("alice 2", "alice 3", "alice 4");
            assertThat(inbox.stats().pendingBytes()).isZero();
        }
    }

    @Test
    void reportsAGapAndThenWhatFillsItOnceEvenAfterARestart() {
        try (Inbox inbox = start()) {
            assertThat(offer(inbox, 1, 4)).containsExactly("alice 1");
            clock.set(SECOND);
            assertThat(offer(inbox)).containsExactly("gap alice 2-3", "alice 4");
            assertThat(offer(inbox, 3, 3)).containsExactly("late alice 3", "REPLAY alice 3");
        }
        try (Inbox inbox = start()) {
            assertThat(offer(inbox, 1, 3, 4)).containsExactly("REPLAY alice 1", "REPLAY alice 3", "REPLAY alice 4");
            assertThat(offer(inbox, 2, 2, 5)).containsExactly("late alice 2", "REPLAY alice 2", "alice 5");
        }
    }

    @Test
    void eachGapHasItsOwnDeadline() {
        try (Inbox inbox = start()) {
            offer(inbox, 2);
            clock.set(SECOND / 2);
            assertThat(offer(inbox, 4, 4)).containsExactly("REPLAY alice 4");
            clock.set(SECOND);
            assertThat(offer(inbox)).containsExactly("gap alice 1-1", "alice 2");
        }
        assertThat(heard.take()).containsExactly("gap alice 3-3", "alice 4");
    }

    @Test
    void aBacklogIsSortedHoweverLongItsPartsTook() {
        try (Inbox inbox = inbox(store).nanoClock(clock::get).build(heard)) {
            offer(inbox, 5, 3, 1);
            clock.set(100 * SECOND);
            offer(inbox, 2);
            inbox.open("lobby").close();
            assertThat(heard.take()).containsExactly("alice 1", "alice 2", "alice 3", "gap alice 4-4", "alice 5");
        }
    }

    @Test
    void theInboxsOwnThreadEndsAWait() throws Exception {
        try (Inbox inbox = Inbox.builder(Fixture.KEYS, Fixture.SENDERS, Fixture.CONTEXT, store)
                .watchAll()
                .gapTimeout(Duration.ofMillis(200))
                .build(heard)) {
            inbox.receive(SENT.get(2));
            assertThat(List.of(heard.events.take(), heard.events.take())).containsExactly("gap alice 1-2", "alice 3");
        }
    }

    @Test
    void waitingMessagesGiveWayToMemoryButNotToForgeries() {
        try (Inbox inbox = inbox(store).watchAll().maxBytes(20_000).build(heard)) {
            offer(inbox, 2);
            for (int i = 0; i < 100; i++) {
                inbox.receive(Fixture.forge(SENT.get(0), 1));
            }
            assertThat(offer(inbox)).hasSize(100).containsOnly("BAD_SIGNATURE alice 1");

            SENT.subList(2, 30).forEach(inbox::receive);
            assertThat(offer(inbox)).hasSize(30).startsWith("gap alice 1-1", "alice 2", "alice 3");
        }
    }

    @Test
    void aFailingStoreDeliversNothingAndTheMessageCanBeOfferedAgain() {
        try (Inbox inbox = start()) {
            store.failLoads = true;
            assertThat(offer(inbox, 1)).containsExactly("UNDECIDED alice 1");
            store.failLoads = false;
            store.failSaves = true;
            assertThat(offer(inbox, 1)).containsExactly("UNDECIDED alice 1");
            store.failSaves = false;
            assertThat(offer(inbox, 1)).containsExactly("alice 1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageParkedAfterTheWatchEndedStillFillsItsGap(boolean verifiedWhileWatched) {
        try (Inbox inbox = inbox(store).nanoClock(clock::get).build(heard)) {
            Watch lobby = inbox.open("lobby");
            offer(inbox, 1);
            inbox.receive(SENT.get(2));
            if (verifiedWhileWatched) {
                inbox.process();
            }
            lobby.close();
            inbox.receive(SENT.get(1));
            clock.set(SECOND);
            assertThat(offer(inbox)).containsExactly("alice 2", "alice 3");
            assertThat(inbox.stats().pendingBytes()).isZero();
        }
    }
}
