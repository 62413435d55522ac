package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.BootState;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.policy.NodeCertificate;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.policy.CertificateFile;
import dev.sporf.prover.internal.policy.LogFindings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells a server what its clients will hold against it. It reads the whole logs, and does not ask the TPM. */
public final class PolicySelfCheck {
    private PolicySelfCheck() {}

    /** Empty if some entry of the role approves the attester; otherwise the findings of the entry that comes closest. */
    public static List<Finding> against(PolicyFile policy, Role role, Attester attester, Instant now)
            throws IOException {
        Id node = AttestationKeys.nodeId(attester.attestationKey());
        List<Finding> closest = null;
        String unknown = "no " + role.label() + " entry lists the key of node " + node;
        for (ServerEntry entry : policy.servers()) {
            if (entry.role() != role) {
                continue;
            }
            try {
                if (entry.keys().containsKey(node) || isEnrolled(entry, attester, node, now)) {
                    List<Finding> findings = unapproved(entry, attester);
                    closest = closest == null || findings.size() < closest.size() ? findings : closest;
                }
            } catch (FormatException e) {
                unknown = "node " + node + " is not approved: " + e.getMessage();
            }
        }
        return closest == null ? List.of(new Finding(null, unknown)) : closest;
    }

    /** All that the attester's PCRs and logs have and the entry does not approve. Keys and origins play no part. */
    public static List<Finding> unapproved(ServerEntry entry, Attester attester) throws IOException {
        List<Finding> findings = new ArrayList<>();
        if (attester.isSoftware() && !entry.software()) {
            findings.add(new Finding(null, "the attester is software, and the policy says tpm"));
        }
        BootState boot = MatchingPolicy.bootState(attester);
        if (!entry.bootStates().contains(boot)) {
            findings.add(new Finding(null, "the boot state is not in the policy: " + boot.pcrs()));
        }
        Map<LogKind, LogRule> actual = MatchingPolicy.logRules(attester);
        ApprovedSoftware approved = new ApprovedSoftware(entry);
        for (LogKind kind : LogKind.values()) {
            LogRule has = actual.get(kind);
            LogRule needs = entry.logs().get(kind);
            if (!describe(has).equals(describe(needs))) {
                findings.add(new Finding(
                        null,
                        "the " + kind.label() + " log is " + describe(has) + "; in the policy it is "
                                + describe(needs)));
            }
            if (has != null && needs != null) {
                findings.addAll(LogFindings.all(approved, kind, MatchingPolicy.log(attester, kind), List.of(boot)));
            }
        }
        return findings;
    }

    private static boolean isEnrolled(ServerEntry entry, Attester attester, Id node, Instant now) {
        return !entry.enrolmentKeys().isEmpty()
                && CertificateFile.read(attester.certificateFile())
                        .map(certificate -> NodeCertificate.verify(certificate, entry, node, now))
                        .isPresent();
    }

    private static String describe(@Nullable LogRule rule) {
        return rule == null
                ? "absent"
                : "in PCR " + rule.pcr() + " from " + rule.start() + (rule.sha1Padded() ? " with sha1Padded" : "");
    }
}
