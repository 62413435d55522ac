package dev.sporf.jmh.channels;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Inbox;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** The way of messages through a new outbox and a new inbox, which take turns. The reader gives a payload's length. */
record Passage(SequenceStore sent, SequenceStore seen, ToIntFunction<Envelope> reader) {
    private static final String CONTEXT = "bench";

    /** The listener takes a copy of each payload. */
    Passage(SequenceStore sent, SequenceStore seen) {
        this(sent, seen, envelope -> envelope.payload().length);
    }

    /** Microseconds for one message. */
    record Times(double outbox, double inbox) {}

    /** Sends {@code count} messages round the channels, so many {@code atOnce}, and fails unless all arrive. */
    Times time(byte[] payload, int channels, int count, int atOnce) throws VerificationException {
        List<String> names =
                IntStream.range(0, channels).mapToObj(i -> "channel-" + i).toList();
        SigningKey key = SigningKey.generate();
        AtomicLong delivered = new AtomicLong();
        System.gc();
        long sending = 0;
        long receiving = 0;
        try (Outbox outbox = Outbox.builder(key, CONTEXT, sent).build();
                Inbox inbox = Inbox.builder(KeyRing.of(key.verifyingKey()), (signer, sender) -> true, CONTEXT, seen)
                        .watchAll()
                        .build(delivery -> delivered.addAndGet(reader.applyAsInt(delivery.envelope())))) {
            for (int first = 0; first < count; first += atOnce) {
                long start = System.nanoTime();
                List<CompletableFuture<byte[]>> wire = new ArrayList<>();
                for (int i = first; i < first + atOnce; i++) {
                    wire.add(outbox.send("alice", names.get(i % channels), payload)
                            .thenApply(Envelope::toBytes));
                }
                outbox.process();
                long sentAt = System.nanoTime();
                for (CompletableFuture<byte[]> bytes : wire) {
                    inbox.receive(Envelope.parse(bytes.join()));
                }
                inbox.process();
                sending += sentAt - start;
                receiving += System.nanoTime() - sentAt;
            }
        }
        if (delivered.get() != (long) count * payload.length) {
            throw new IllegalStateException("not all messages were delivered");
        }
        return new Times(sending / 1e3 / count, receiving / 1e3 / count);
    }
}
