package dev.sporf.attest.internal.check;

import java.time.Instant;

/**
 * The times by which a response is judged.
 *
 * @param arrival when its headers came: the policy's expiry and all ages count from here
 * @param now when its epoch is judged: no certificate may have expired, and no epoch be ahead of it
 * @param isLive false for saved evidence, which has no age
 */
public record Timing(Instant arrival, Instant now, boolean isLive) {
    static Timing saved(Instant attested) {
        return new Timing(attested, attested, false);
    }
}
