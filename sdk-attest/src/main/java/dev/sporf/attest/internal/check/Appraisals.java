package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.wire.Epoch;
import java.util.List;

/** The results of {@link AppraisalSteps#appraise} that are at hand. It never waits. */
@FunctionalInterface
public interface Appraisals {
    GoodEpoch of(Epoch epoch, List<ApprovedSoftware> entries) throws Rejection, Missing;

    /** Throws the finding, if a quote of this good epoch's run, no earlier than its own, has been found unapproved. */
    default void requireNoLaterFailure(Epoch epoch, List<ApprovedSoftware> entries) throws Rejection {}
}
