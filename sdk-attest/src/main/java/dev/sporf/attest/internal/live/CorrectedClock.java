package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.BAD_SIGNATURE;

import dev.sporf.attest.internal.check.PolicyInForce;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.Statement;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The verifier's clock, which moves only for a time quote over its own nonce. Times are in milliseconds. */
final class CorrectedClock {
    private static final System.Logger LOG = System.getLogger("dev.sporf.attest");
    private static final long PAUSE = 30_000;
    private static final Duration MAX_ROUND_TRIP = Duration.ofSeconds(5);

    /** What to add to the clock, the attested time that showed it, where that came from, and how it was quoted. */
    private record Correction(
            long offset, long time, @Nullable Endpoint source, boolean software) {}

    private final Clock clock;
    private volatile Correction correction = new Correction(0, Long.MIN_VALUE, null, false);
    private boolean hasAsked;
    private long lastAsked;

    CorrectedClock(Clock clock) {
        this.clock = clock;
    }

    long uncorrected() {
        return clock.millis();
    }

    long offset() {
        return correction.offset;
    }

    /** Whether the correction in force, and so every judgement of age, rests on a software attester. */
    boolean restsOnSoftware() {
        return correction.software;
    }

    /**
     * An earlier reading of the clock, corrected. The clock may have been stepped forward since, and the offset that
     * makes up for that would turn the reading back, so it counts as no earlier than the correction.
     */
    Instant corrected(long reading) {
        Correction last = correction;
        return Instant.ofEpochMilli(Math.max(reading + last.offset, last.time));
    }

    Instant now() {
        return Instant.ofEpochMilli(clock.millis() + offset());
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

    /** Asks again where the time came from, if the clock has been put forward. */
    void reconsider(Appraiser appraiser) {
        Correction last = correction;
        if (last.source != null && last.offset > 0) {
            correct(last.source, appraiser);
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
            throw new Rejection(BAD_SIGNATURE, "the time quote does not cover the nonce");
        }
        long offset = offset();
        // An offset that is too large would expire the certificate of the very server that could correct it.
        Instant now = Instant.ofEpochMilli(local + Math.min(offset, 0));
        PolicyInForce policy = appraiser.policy();
        boolean software = appraiser
                .appraise(proof.epoch(), policy.timeEntries(), endpoint, now)
                .software();

        long skew = policy.file().skewSeconds() * 1000L;
        long latest = statement.time() + roundTrip;
        if (local + offset < statement.time() - skew || local + offset > latest + skew) {
            correction = new Correction(latest - local, statement.time(), endpoint, software);
            lastAsked = local;
            LOG.log(Level.WARNING, "This machine''s clock differs from attested time; adding {0} ms to it", offset());
        }
    }
}
