package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.AppraisalSteps;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The runs that a valid quote has shown to be unapproved under one policy, for step 12. Their earlier epochs are still
 * good, and software that is not approved may hold those epochs' keys.
 *
 * <p>A finding bars no later quote: a PCR cannot be undone, so a later good one shows that a relay forged the log that
 * the finding rested on. Thread-safe.
 */
final class FailedRuns {
    /** The entries compare by identity. */
    private record Subject(Run run, List<ApprovedSoftware> entries) {}

    private record Finding(Quote quote, Rejection rejection, Instant mattersUntil) {}

    private final int capacity;
    private final Duration lifetime;
    private final Map<Subject, Finding> findings = new HashMap<>();
    private Instant incompleteUntil = Instant.MIN;

    /** After {@code lifetime}, every epoch from before a finding is stale. */
    FailedRuns(int capacity, Duration lifetime) {
        this.capacity = capacity;
        this.lifetime = lifetime;
    }

    synchronized void add(Epoch epoch, List<ApprovedSoftware> entries, Rejection rejection, Instant now)
            throws Rejection {
        Subject subject = new Subject(epoch.statement().run(), entries);
        Finding finding = new Finding(AppraisalSteps.quote(epoch), rejection, now.plus(lifetime));
        if (findings.size() >= capacity) {
            findings.values().removeIf(old -> old.mattersUntil().isBefore(now));
        }
        if (findings.size() < capacity || findings.containsKey(subject)) {
            findings.merge(subject, finding, (old, last) -> last.quote().isNotBefore(old.quote()) ? last : old);
        } else {
            incompleteUntil = finding.mattersUntil();
        }
    }

    synchronized void requireNoneSince(Epoch epoch, List<ApprovedSoftware> entries) throws Rejection {
        Finding finding = findings.get(new Subject(epoch.statement().run(), entries));
        if (finding != null && finding.quote().isNotBefore(AppraisalSteps.quote(epoch))) {
            throw finding.rejection();
        }
    }

    /** False while a finding that did not fit still matters. No response may count as signed then. */
    synchronized boolean isComplete(Instant now) {
        return now.isAfter(incompleteUntil);
    }
}
