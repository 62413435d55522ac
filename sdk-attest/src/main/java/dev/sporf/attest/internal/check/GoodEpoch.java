package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.wire.Epoch;
import java.time.Instant;

/**
 * An epoch that has passed its appraisal.
 *
 * @param software whether a software attester stands behind it, or behind anything that it was judged by
 * @param until when the first certificate behind it expires
 */
public record GoodEpoch(Epoch epoch, boolean software, Instant until) {
    /** This epoch, no better than another that it depends on. */
    public GoodEpoch restingOn(GoodEpoch other) {
        return new GoodEpoch(epoch, software || other.software, until.isBefore(other.until) ? until : other.until);
    }
}
