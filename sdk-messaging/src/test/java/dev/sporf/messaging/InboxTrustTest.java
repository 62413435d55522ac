package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.BOB;
import static dev.sporf.messaging.Fixture.CONTEXT;
import static dev.sporf.messaging.Fixture.KEYS;
import static dev.sporf.messaging.Fixture.SENDERS;
import static dev.sporf.messaging.Fixture.forge;
import static dev.sporf.messaging.Fixture.fromAlice;
import static dev.sporf.messaging.Fixture.inbox;
import static dev.sporf.messaging.Fixture.outbox;
import static dev.sporf.messaging.Fixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Whose word an inbox takes. */
class InboxTrustTest {
    private static final int VERSION_OFFSET = 1;
    private static final int HEAD_SIGNATURE_OFFSET = 44;

    private final Recorder heard = new Recorder();
    private final List<Envelope> sent = fromAlice("lobby", 2);

    private List<String> offer(Inbox.Builder builder, Envelope... envelopes) {
        try (Inbox inbox = builder.watchAll().build(heard)) {
            for (Envelope envelope : envelopes) {
                inbox.receive(envelope);
                inbox.process();
            }
        }
        return heard.take();
    }

    @Test
    void aForgeryTakesNoNumberOpensNoGapAndTouchesNoStore() {
        FlakyStore store = new FlakyStore();
        assertThat(offer(inbox(store), forge(sent.get(0), 1), forge(sent.get(0), 1000)))
                .containsExactly("BAD_SIGNATURE alice 1", "BAD_SIGNATURE alice 1000");
        assertThat(store.loads + store.saves).isZero();

        assertThat(offer(inbox(store), sent.get(0), forge(sent.get(0), 1), sent.get(1)))
                .containsExactly("alice 1", "BAD_SIGNATURE alice 1", "alice 2");
    }

    @Test
    void aForgeryInABacklogCostsOneMoreCheck() {
        try (Inbox inbox = inbox().build(heard)) {
            List.of(sent.get(0), forge(sent.get(1), 2), sent.get(1)).forEach(inbox::receive);

            assertThat(inbox.open("lobby").backlog().join()).isEqualTo(new Watch.Cost(3, 2));
            assertThat(heard.take()).containsExactly("BAD_SIGNATURE alice 2", "alice 1", "alice 2");
        }
    }

    @Test
    void aKeySpeaksOnlyForItsOwnSenders() {
        try (Outbox bob = outbox(BOB);
                Outbox stranger = outbox(SigningKey.generate())) {
            assertThat(offer(
                            inbox(),
                            send(bob, "alice", "lobby"),
                            send(stranger, "alice", "lobby"),
                            send(bob, "bob", "lobby"),
                            sent.get(0)))
                    .containsExactly("WRONG_SENDER alice 1", "UNKNOWN_KEY alice 1", "bob 1", "alice 1");
        }
    }

    @Test
    void aSignatureFromAnotherContextIsRejected() {
        Envelope genuine = sent.get(0);
        try (Outbox mail =
                        Outbox.builder(ALICE, "mail", SequenceStore.inMemory()).build();
                SignQueue plain = SignQueue.builder(ALICE, CONTEXT).build()) {
            byte[] signature = plain.submit(genuine.signedBytes()).join();
            Envelope disguised = new Envelope(genuine.stream(), genuine.signedBytes(), 5, signature);

            assertThat(offer(inbox(), send(mail, "alice", "lobby"), disguised, genuine))
                    .containsExactly("BAD_SIGNATURE alice 1", "BAD_SIGNATURE alice 1", "alice 1");
        }
        assertThatThrownBy(() -> SignQueue.builder(ALICE, Envelope.signatureContext(CONTEXT)))
                .hasMessageContaining("reserved");
    }

    @Test
    void aKeyRemovedWhileItsBacklogWaitsIsNotBelieved() {
        AtomicBoolean trusted = new AtomicBoolean(true);
        KeyRing ring = id -> trusted.get() ? KEYS.find(id) : Optional.empty();
        try (Inbox inbox =
                Inbox.builder(ring, SENDERS, CONTEXT, SequenceStore.inMemory()).build(heard)) {
            inbox.receive(sent.get(0));
            trusted.set(false);
            inbox.open("lobby").backlog().join();
            assertThat(heard.take()).containsExactly("UNKNOWN_KEY alice 1");

            trusted.set(true);
            inbox.receive(sent.get(0));
        }
        assertThat(heard.take()).containsExactly("alice 1");
    }

    @Test
    void aRingOrATrustThatThrowsFailsClosed() {
        KeyRing ring = id -> {
            throw new IllegalStateException("the directory is away");
        };
        SenderTrust trust = (key, sender) -> {
            throw new IllegalStateException("the directory is away");
        };
        assertThat(offer(Inbox.builder(ring, SENDERS, CONTEXT, SequenceStore.inMemory()), sent.get(0)))
                .containsExactly("UNDECIDED alice 1");
        assertThat(offer(Inbox.builder(KEYS, trust, CONTEXT, SequenceStore.inMemory()), sent.get(0)))
                .containsExactly("UNDECIDED alice 1");
    }

    private static Envelope withSignatureByteChanged(Envelope genuine, int offset) {
        byte[] signature = genuine.signature();
        signature[offset] ^= 2;
        return new Envelope(genuine.stream(), genuine.signedBytes(), 5, signature);
    }

    @Test
    void ofTwoCopiesTheOneThatVerifiesAloneIsDelivered() {
        Envelope genuine = sent.get(0);
        Envelope damaged = withSignatureByteChanged(genuine, HEAD_SIGNATURE_OFFSET);
        assertThat(deliveredOf(damaged, genuine, sent.get(1))).containsExactlyElementsOf(sent);
        assertThat(deliveredOf(genuine, damaged, sent.get(1))).containsExactlyElementsOf(sent);
        assertThat(deliveredOf(damaged, sent.get(1))).containsExactly(damaged, sent.get(1));
        assertThat(deliveredOf(damaged)).isEmpty();
    }

    @Test
    void onlyCopiesThatDifferAddToTheCountOfChecks() {
        Envelope genuine = sent.get(0);
        Envelope damaged = withSignatureByteChanged(genuine, HEAD_SIGNATURE_OFFSET);
        assertThat(checksOf(genuine, genuine, sent.get(1))).isEqualTo(1);
        assertThat(checksOf(genuine, damaged, sent.get(1))).isEqualTo(1 + 1);
        assertThat(checksOf(damaged, genuine, sent.get(1))).isEqualTo(1 + 2);
    }

    private static long checksOf(Envelope... backlog) {
        try (Inbox inbox = inbox().build(delivery -> {})) {
            List.of(backlog).forEach(inbox::receive);
            inbox.open("lobby").close();
            return inbox.stats().publicKeyOperations();
        }
    }

    private static List<Envelope> deliveredOf(Envelope... backlog) {
        List<Envelope> delivered = new ArrayList<>();
        try (Inbox inbox = inbox().build(delivery -> delivered.add(delivery.envelope()))) {
            List.of(backlog).forEach(inbox::receive);
            inbox.open("lobby").close();
            assertThat(inbox.stats().pending()).isZero();
            assertThat(inbox.stats().pendingBytes()).isZero();
        }
        return delivered;
    }

    @Test
    void aSignatureOfAnUnknownVersionIsNotCalledForged() {
        assertThat(offer(inbox(), withSignatureByteChanged(sent.get(0), VERSION_OFFSET), sent.get(0)))
                .containsExactly("UNDECIDED alice 1", "alice 1");
    }
}
