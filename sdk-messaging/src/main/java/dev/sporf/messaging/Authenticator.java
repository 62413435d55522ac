package dev.sporf.messaging;

import dev.sporf.IncomingMessage;
import dev.sporf.KeyRing;
import dev.sporf.VerificationException;
import dev.sporf.VerifyQueue;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Decides who really sent envelopes. Only an inbox's working thread uses it. */
final class Authenticator {
    private final VerifyQueue queue;
    private final SenderTrust trust;

    /** An envelope whose key speaks for its sender. It may still be a replay. */
    record Genuine(Arrival arrival, VerifyingKey key) {
        Envelope envelope() {
            return arrival.envelope();
        }
    }

    Authenticator(KeyRing keys, SenderTrust trust, String signatureContext) {
        // The queue is empty between calls, and the inbox's own limit bounds a call.
        this.queue = VerifyQueue.builder(keys, signatureContext)
                .lazy()
                .manual()
                .capacity(Integer.MAX_VALUE)
                .maxBytes(Long.MAX_VALUE)
                .build();
        this.trust = trust;
    }

    /** Verifies the envelopes together, so that the newest head of each chain vouches for the rest. */
    List<Genuine> check(List<Arrival> arrivals, Consumer<Rejection> rejections) {
        List<Genuine> genuine = new ArrayList<>(arrivals.size());
        for (Arrival arrival : arrivals) {
            queue.submit(new Claim(arrival, genuine, rejections));
        }
        queue.forceAll().join();
        return genuine;
    }

    long publicKeyOperations() {
        return queue.stats().publicKeyOperations();
    }

    private final class Claim implements IncomingMessage {
        private final Arrival arrival;
        private final List<Genuine> genuine;
        private final Consumer<Rejection> rejections;

        Claim(Arrival arrival, List<Genuine> genuine, Consumer<Rejection> rejections) {
            this.arrival = arrival;
            this.genuine = genuine;
            this.rejections = rejections;
        }

        @Override
        public byte[] message() {
            return arrival.envelope().signedBytes;
        }

        @Override
        public byte[] signature() {
            return arrival.envelope().signature;
        }

        @Override
        public void verified(VerifyingKey author) {
            Envelope envelope = arrival.envelope();
            boolean trusted;
            try {
                trusted = trust.speaksFor(author, envelope.sender());
            } catch (Throwable e) {
                rejections.accept(new Rejection(envelope, Reason.UNDECIDED, "the sender trust failed: " + e, e));
                return;
            }
            if (trusted) {
                genuine.add(new Genuine(arrival, author));
            } else {
                String detail = "key " + author.id() + " does not speak for " + envelope.sender();
                rejections.accept(new Rejection(envelope, Reason.WRONG_SENDER, detail, null));
            }
        }

        @Override
        public void rejected(VerificationException failure) {
            Reason reason = switch (failure.reason()) {
                case MALFORMED, UNSUPPORTED_VERSION, BAD_SIGNATURE, INCONSISTENT_SPLICE -> Reason.BAD_SIGNATURE;
                case KEY_RING_FAILED, CLOSED -> Reason.UNDECIDED;
                default -> Reason.UNKNOWN_KEY;
            };
            rejections.accept(new Rejection(arrival.envelope(), reason, String.valueOf(failure.getMessage()), failure));
        }
    }
}
