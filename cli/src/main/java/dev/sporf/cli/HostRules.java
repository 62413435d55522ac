package dev.sporf.cli;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.software.NamedDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** How an entry's rules for the logs and the PCRs fit a host: one that was listed, or any with the default settings. */
final class HostRules {
    /** As a list has it that was made on the host, or in the root folder of its image. */
    private static final Set<String> IMA_POLICY_NAMES =
            Set.of(Host.IMA_POLICY, "." + Host.IMA_POLICY, Host.IMA_POLICY.substring(1));

    private HostRules() {}

    /** Changes the rules so that they approve the host too. With {@code fresh}, its application log's rule prevails. */
    static void add(Map<LogKind, LogRule> logs, HostList host, boolean fresh) {
        LogRule app = logs.put(LogKind.APP, host.app());
        if (!fresh && !host.app().equals(app)) {
            throw new IllegalArgumentException(otherAppLog(host).problem()
                    + ": give --replace, or give the host an entry of its own with --entry");
        }
        LogRule ima = host.ima();
        if (ima != null) {
            LogRule old = logs.getOrDefault(LogKind.IMA, LogRule.DEFAULT_IMA);
            List<Digest> policies = Stream.concat(
                            fresh ? Stream.empty() : old.policies().stream(), ima.policies().stream())
                    .distinct()
                    .toList();
            logs.put(
                    LogKind.IMA,
                    new LogRule(ima.pcr(), ima.start(), old.allowViolations(), ima.sha1Padded(), policies));
        }
    }

    /** The IMA policies that the kernels' lists show. */
    static List<Digest> shownImaPolicies(List<SoftwareSources.Log> logs) {
        return logs.stream()
                .filter(log -> log.kind() == LogKind.IMA)
                .flatMap(log -> log.entries().stream()
                        .filter(entry -> entry.path().equals(Host.IMA_POLICY) && ApprovedSoftware.isListable(entry))
                        .map(entry -> Digest.of(entry.digest()))
                        .limit(1))
                .toList();
    }

    /** The IMA policies among listed files. A host's list names its own, and its files may include an earlier boot's. */
    static List<Digest> listedImaPolicies(SoftwareSources.Software software) {
        if (!software.hosts().isEmpty()) {
            return List.of();
        }
        return software.files().stream()
                .filter(file -> IMA_POLICY_NAMES.contains(file.name()))
                .map(NamedDigest::digest)
                .toList();
    }

    static List<Finding> findings(ServerEntry entry, HostList host) {
        List<Finding> findings = new ArrayList<>();
        if (!host.app().equals(entry.logs().get(LogKind.APP))) {
            findings.add(otherAppLog(host));
        }
        LogRule has = host.ima();
        LogRule needs = entry.logs().get(LogKind.IMA);
        if (has == null || needs == null) {
            if (has != null || needs != null) {
                findings.add(new Finding(null, "the " + (has == null ? "host" : "policy") + " lacks the ima log"));
            }
        } else if (!needs.policies().containsAll(has.policies())) {
            findings.add(new Finding(
                    null,
                    "logs.ima.policies lacks the host's IMA policy "
                            + has.policies().get(0)));
        }
        return findings;
    }

    /** What the entry leaves out, or has elsewhere, of what a host with a TPM attests by default. */
    static List<String> departures(ServerEntry entry) {
        List<String> notes = new ArrayList<>();
        Set<Integer> pinned = entry.bootStates().get(0).pcrs().keySet();
        List<Integer> unpinned = AttesterSettings.DEFAULT_BOOT_PCRS.stream()
                .filter(pcr -> !entry.selection().contains(pcr))
                .toList();
        if (!pinned.isEmpty() && !unpinned.isEmpty()) {
            notes.add("it does not pin PCRs " + unpinned
                    + ", which a server quotes unless its boot-pcrs leaves them out");
        }
        LogRule app = entry.logs().get(LogKind.APP);
        if (!entry.software() && app != null && app.pcr() == LogRule.DEFAULT_APP.pcr()) {
            notes.add("it has the app log in systemd's PCR 13, which a server uses only with app-pcr=13");
        }
        LogRule ima = entry.logs().get(LogKind.IMA);
        if (ima != null && ima.policies().isEmpty()) {
            notes.add("it requires no IMA policy, so a host that measures less would pass");
        }
        return notes.stream()
                .map(note -> note + "; 'policy create --host' sets that right")
                .toList();
    }

    private static Finding otherAppLog(HostList host) {
        return new Finding(
                null,
                "the host's app log is in PCR " + host.app().pcr() + " from "
                        + host.app().start() + ", and the policy's is not");
    }
}
