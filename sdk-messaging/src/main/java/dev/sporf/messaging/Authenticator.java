package dev.sporf.messaging;

import dev.sporf.IncomingMessage;
import dev.sporf.KeyRing;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.VerifyQueue;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Decides who really sent envelopes. Only an inbox's working thread uses it. */
final class Authenticator {
    private final VerifyQueue queue;
    private final Verifier verifier;
    private final SenderTrust trust;
    private final AtomicLong loneOperations = new AtomicLong();

    /** An envelope whose key speaks for its sender. It may still be a replay. */
    record Genuine(Arrival arrival, VerifyingKey key) {
        Envelope envelope() {
            return arrival.envelope();
        }
    }

    /** The envelopes that passed, in any order, and the cost of each request, in the requests' order. */
    record Verdicts(List<Genuine> genuine, List<Watch.Cost> costs) {}

    Authenticator(KeyRing keys, SenderTrust trust, String signatureContext) {
        // The queue is empty between calls, and the inbox's own limit bounds a call.
        this.queue = VerifyQueue.builder(keys, signatureContext)
                .lazy()
                .manual()
                .capacity(Integer.MAX_VALUE)
                .maxBytes(Long.MAX_VALUE)
                .build();
        this.verifier = Verifier.of(keys, signatureContext);
        this.trust = trust;
    }

    /**
     * Verifies a round's envelopes. All are submitted before any is forced, so that the newest head
     * of each chain vouches for the rest. A request is charged the operations that it still needed.
     */
    Verdicts check(Backlogs.Due due, Consumer<Rejection> rejections) {
        Verdicts verdicts = new Verdicts(new ArrayList<>(), new ArrayList<>());
        List<List<Claim>> requests = new ArrayList<>();
        due.requests.forEach(request -> requests.add(submit(request.arrivals(), verdicts.genuine, rejections)));
        submit(due.others, verdicts.genuine, rejections);
        for (List<Claim> claims : requests) {
            long before = publicKeyOperations();
            claims.forEach(queue::force);
            verdicts.costs.add(new Watch.Cost(claims.size(), publicKeyOperations() - before));
        }
        queue.forceAll().join();
        return verdicts;
    }

    private List<Claim> submit(List<Arrival> arrivals, List<Genuine> genuine, Consumer<Rejection> rejections) {
        List<Claim> claims = arrivals.stream()
                .map(arrival -> new Claim(arrival, genuine, rejections))
                .toList();
        claims.forEach(queue::submit);
        return claims;
    }

    /** Whether the envelope's own head signature is good, with no splice to vouch for it. One public-key operation. */
    boolean verifiesAlone(Envelope envelope) {
        loneOperations.incrementAndGet();
        try {
            verifier.verify(envelope.signedBytes, envelope.signature);
            return true;
        } catch (VerificationException e) {
            return false;
        }
    }

    long publicKeyOperations() {
        return queue.stats().publicKeyOperations() + loneOperations.get();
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
                case MALFORMED, BAD_SIGNATURE, INCONSISTENT_SPLICE -> Reason.BAD_SIGNATURE;
                case UNSUPPORTED_VERSION, KEY_RING_FAILED, CLOSED, INTERNAL_ERROR -> Reason.UNDECIDED;
                case REVOKED_KEY -> Reason.REVOKED_KEY;
                default -> Reason.UNKNOWN_KEY;
            };
            rejections.accept(new Rejection(arrival.envelope(), reason, String.valueOf(failure.getMessage()), failure));
        }
    }
}
