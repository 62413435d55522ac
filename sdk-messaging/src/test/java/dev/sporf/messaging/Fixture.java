package dev.sporf.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyRing;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Keys, and short ways to make genuine and forged envelopes. */
final class Fixture {
    static final String CONTEXT = "chat";
    static final SigningKey ALICE = SigningKey.generate();
    static final SigningKey BOB = SigningKey.generate();
    static final KeyRing KEYS = KeyRing.of(ALICE.verifyingKey(), BOB.verifyingKey());
    static final SenderTrust SENDERS =
            SenderTrust.of(Map.of(ALICE.verifyingKey(), Set.of("alice"), BOB.verifyingKey(), Set.of("bob")));

    private Fixture() {}

    static Outbox outbox(SigningKey key) {
        return outbox(key, SequenceStore.inMemory());
    }

    static Outbox outbox(SigningKey key, SequenceStore store) {
        return Outbox.builder(key, CONTEXT, store)
                .queue(SignQueue.Builder::manual)
                .build();
    }

    /** A manual inbox whose clock stands still, so that no gap times out. */
    static Inbox.Builder inbox(SequenceStore store) {
        return Inbox.builder(KEYS, SENDERS, CONTEXT, store).manual().nanoClock(() -> 0);
    }

    static Inbox.Builder inbox() {
        return inbox(SequenceStore.inMemory());
    }

    /** Signs one message in a batch of its own. */
    static Envelope send(Outbox outbox, String sender, String channel) {
        CompletableFuture<Envelope> envelope = outbox.send(sender, channel, "hello".getBytes(UTF_8));
        outbox.process();
        return envelope.join();
    }

    /** Alice's first messages in a channel, each in its own batch. */
    static List<Envelope> fromAlice(String channel, int count) {
        List<Envelope> envelopes = new ArrayList<>();
        try (Outbox outbox = outbox(ALICE)) {
            while (envelopes.size() < count) {
                envelopes.add(send(outbox, "alice", channel));
            }
        }
        return envelopes;
    }

    /** Other words and any number, under a genuine envelope's signature. */
    static Envelope forge(Envelope genuine, long sequence) {
        byte[] payload = "forged".getBytes(UTF_8);
        byte[] signedBytes = Envelope.encode(genuine.stream(), genuine.runId(), sequence, 0, payload);
        return new Envelope(genuine.stream(), signedBytes, payload.length, genuine.signature());
    }

    /** Another object, as if the envelope had crossed a network. */
    static Envelope copy(Envelope envelope) {
        try {
            return Envelope.parse(envelope.toBytes());
        } catch (VerificationException e) {
            throw new AssertionError(e);
        }
    }
}
