package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.Statement;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** The verifier's clock, which moves only for a time quote over its own nonce. Times are in milliseconds. */
final class CorrectedClock {
    private static final System.Logger LOG = System.getLogger("dev.sporf.attest");
    private static final long PAUSE = 30_000;
    private static final Duration MAX_ROUND_TRIP = Duration.ofSeconds(5);

    private final Clock clock;
    private volatile long offset;
    private boolean hasAsked;
    private long lastAsked;

    CorrectedClock(Clock clock) {
        this.clock = clock;
    }

    long uncorrected() {
        return clock.millis();
    }

    long offset() {
        return offset;
    }

    Instant now() {
        return Instant.ofEpochMilli(clock.millis() + offset);
    }

    /** Asks for the time, unless that was done lately. Callers that come meanwhile wait for the same answer. */
    synchronized void correct(Endpoint endpoint, Appraiser appraiser) {
        if (hasAsked && Math.abs(clock.millis() - lastAsked) < PAUSE) {
            return;
        }
        hasAsked = true;
        lastAsked = clock.millis();
        try {
            ask(endpoint, appraiser);
        } catch (Rejection e) {
            LOG.log(Level.DEBUG, "No attested time to correct the clock by: {0}", e.detail());
        }
    }

    private void ask(Endpoint endpoint, Appraiser appraiser) throws Rejection {
        byte[] nonce = Bytes.random(Leaves.NONCE_LENGTH);
        long start = System.nanoTime();
        if (!(endpoint.time(nonce, MAX_ROUND_TRIP) instanceof Inclusion proof)) {
            return;
        }
        long roundTrip = Duration.ofNanos(System.nanoTime() - start).toMillis();
        long local = clock.millis();
        if (!(proof.epoch().statement() instanceof Statement.Time statement)
                || !statement.nonces().includes(Leaves.nonce(nonce), proof.index(), proof.path())) {
            throw Reason.BAD_SIGNATURE.because("the time quote does not cover the nonce");
        }
        appraiser.appraiseTime(proof.epoch(), endpoint, now());

        long skew = appraiser.policy().skewSeconds() * 1000L;
        long latest = statement.time() + roundTrip;
        if (local + offset < statement.time() - skew || local + offset > latest + skew) {
            offset = latest - local;
            lastAsked = local;
            LOG.log(Level.WARNING, "This machine''s clock differs from attested time; adding {0} ms to it", offset);
        }
    }
}
