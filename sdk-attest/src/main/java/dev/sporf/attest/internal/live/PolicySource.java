package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.policy.PolicyFile;
import java.time.Instant;

/** Gives the policy in force: the same object for as long as it has not changed. */
@FunctionalInterface
public interface PolicySource {
    /** {@code inDoubt} says that the policy last given has refused a server, which a newer one might accept. */
    PolicyFile current(Instant now, boolean inDoubt) throws Rejection;
}
