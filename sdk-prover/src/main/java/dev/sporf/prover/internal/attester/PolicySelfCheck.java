package dev.sporf.prover.internal.attester;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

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
import dev.sporf.prover.internal.policy.LogFindings;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a server what its clients will hold against it. It reads the whole logs, and does not ask the TPM. */
public final class PolicySelfCheck {
    private static final int MAX_LISTED = 20;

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
                if (entry.keys().containsKey(node) || isVouchedFor(entry, attester, node, now)) {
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

    /**
     * What the policy would hold against a server that adds these measurements, in the entry that comes closest of those
     * that could be this node's. With no such entry there is nothing to judge by.
     */
    public static List<Finding> unlisted(PolicyFile policy, Role role, Attester attester, List<NamedDigest> measured) {
        Id node = AttestationKeys.nodeId(attester.attestationKey());
        List<ServerEntry> entries = policy.servers().stream()
                .filter(entry -> entry.role() == role && entry.logs().containsKey(LogKind.APP))
                .filter(entry -> entry.mayCover(node))
                .toList();
        // An entry for other PCRs or another boot will not judge this host, whatever files it has.
        BootState boot = MatchingPolicy.bootState(attester);
        return entries.stream()
                .min(Comparator.comparing((ServerEntry entry) ->
                                otherPcrs(entry, attester).isPresent())
                        .thenComparing(entry -> !entry.bootStates().contains(boot))
                        .thenComparingInt(entry -> missing(entry, measured).size()))
                .map(entry -> Stream.concat(otherPcrs(entry, attester).stream(), missing(entry, measured).stream())
                        .toList())
                .orElse(List.of());
    }

    private static List<Finding> missing(ServerEntry entry, List<NamedDigest> measured) {
        return measured.stream()
                .filter(one -> !entry.files().containsKey(one.digest()))
                .map(one -> Finding.unlisted(one.name(), one.digest()))
                .distinct()
                .toList();
    }

    private static Optional<Finding> otherPcrs(ServerEntry entry, Attester attester) {
        Set<Integer> pinned = attester.state().pinnedPcrs().keySet();
        int app = requireNonNull(attester.state().logs().get(LogKind.APP)).pcr();
        Set<Integer> needsPinned = entry.bootStates().get(0).pcrs().keySet();
        int needsApp = requireNonNull(entry.logs().get(LogKind.APP)).pcr();
        if (attester.isSoftware() || (pinned.equals(needsPinned) && app == needsApp)) {
            return Optional.empty();
        }
        String bootPcrs = needsPinned.isEmpty()
                ? "none"
                : needsPinned.stream().map(String::valueOf).collect(joining(","));
        return Optional.of(new Finding(
                null,
                "the server pins PCRs " + pinned + " and logs in " + app + ", and the policy has others: give"
                        + " `sporf host list` to `policy create --host --replace`, or set boot-pcrs=" + bootPcrs
                        + " and app-pcr=" + needsApp));
    }

    /** As many as a message can bear. */
    public static List<String> firstLines(List<Finding> findings) {
        List<String> lines = new ArrayList<>();
        findings.stream().limit(MAX_LISTED).forEach(finding -> lines.add(finding.toString()));
        if (findings.size() > MAX_LISTED) {
            lines.add("and " + (findings.size() - MAX_LISTED) + " more, which sporf policy check lists");
        }
        return lines;
    }

    private static boolean isVouchedFor(ServerEntry entry, Attester attester, Id node, Instant now) {
        return !entry.vouchers().isEmpty()
                && attester.certificate()
                        .map(certificate -> NodeCertificate.verify(certificate, entry, node, now))
                        .isPresent();
    }

    private static String describe(@Nullable LogRule rule) {
        return rule == null
                ? "absent"
                : "in PCR " + rule.pcr() + " from " + rule.start() + (rule.sha1Padded() ? " with sha1Padded" : "");
    }
}
