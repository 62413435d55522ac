package dev.sporf.cli;

import dev.sporf.attest.internal.exchange.FieldSyntax;
import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.BootState;
import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.policy.FieldRules;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.policy.Voucher;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.cli.SoftwareSources.Software;
import dev.sporf.prover.internal.attester.PcrLayout;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.release.ApprovedFiles;
import dev.sporf.release.ServerLogs;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code policy create} that describe one server entry. They add to what the entry has. */
final class EntryOptions {
    @Option(names = "--origin", paramLabel = "ORIGIN", description = "Such as https://shop.example; may repeat.")
    List<String> origins = new ArrayList<>();

    @Option(names = "--endpoint", paramLabel = "PATH", description = "Default: /.well-known/sporf/.")
    @Nullable
    String endpoint;

    @Option(names = "--key", paramLabel = "PEM", description = "A node's attestation key; may repeat.")
    List<Path> keyFiles = new ArrayList<>();

    @Mixin
    VoucherOptions voucherOptions = new VoucherOptions();

    @Option(names = "--software", description = "The attester is software, and proves nothing about the machine.")
    boolean isSoftware;

    @Option(names = "--own-clock", description = "The web server needs no time server.")
    boolean ownClock;

    @Option(
            names = "--covered-field",
            paramLabel = "NAME",
            description = "A request field that no relay may add or change; may repeat.")
    List<String> coveredFields = new ArrayList<>();

    @Option(
            names = "--rewritten-field",
            paramLabel = "NAME",
            description = "A request field that the site's proxies change; may repeat.")
    List<String> rewrittenFields = new ArrayList<>();

    @Option(names = "--ima", description = "Require the kernel's list. Implied by a source that is one.")
    boolean ima;

    @Option(
            names = "--any-ima-policy",
            description = "Require no IMA policy, so that a host that measures less passes. Implies --ima.")
    boolean anyImaPolicy;

    @Option(names = "--allow-violations", description = "Accept IMA violations. Implies --ima.")
    boolean allowViolations;

    @Option(names = "--sha1-padded", description = "The kernel is older than 5.8. Implies --ima.")
    boolean sha1Padded;

    @Option(
            names = "--app-pcr",
            paramLabel = "N",
            description =
                    "The application log's PCR. Default: that of --host, --log or --server, or else 15, or 13 with --software.")
    @Nullable
    Integer appPcr;

    @Option(names = "--app-pcr-start", paramLabel = "HEX", description = "That PCR's value after boot. Default: zeros.")
    @Nullable
    String appStart;

    @Option(
            names = "--replace",
            description =
                    "Drop the entry's files but for releases', its boot states if --pcrs or --host is given, and its logs' rules if --host is.")
    boolean replace;

    /** What a new entry starts from: the application's log, and the address of the server that was asked. */
    ServerEntry blank(Role role, Software software) {
        ServerLogs asked = role == Role.WEB ? software.server() : null;
        int pcr = software.logs().stream()
                .filter(log -> log.kind() == LogKind.APP)
                .flatMap(log -> log.entries().stream().map(LogEntry::pcr))
                .findFirst()
                .orElse(isSoftware ? LogRule.DEFAULT_APP.pcr() : PcrLayout.USUAL_APP_PCR);
        return new ServerEntry(
                role,
                asked != null && origins.isEmpty() ? List.of(asked.origin()) : List.of(),
                asked != null ? asked.endpoint() : ServerEntry.DEFAULT_ENDPOINT,
                FieldRules.NONE,
                false,
                Map.of(),
                List.of(),
                false,
                List.of(BootState.UNPINNED),
                Map.of(LogKind.APP, LogRule.app(pcr, Digest.ZEROS)),
                Map.of());
    }

    ServerEntry extend(ServerEntry base, Software software) throws IOException {
        boolean namesFields = !coveredFields.isEmpty() || !rewrittenFields.isEmpty();
        if (base.role() == Role.TIME && (!origins.isEmpty() || endpoint != null || ownClock || namesFields)) {
            throw new IllegalArgumentException("a time server takes no --origin, --endpoint, --own-clock or field");
        }
        Set<WebOrigin> allOrigins = new LinkedHashSet<>(base.origins());
        origins.forEach(origin -> allOrigins.add(WebOrigin.parse(origin)));
        if (base.role() == Role.WEB && allOrigins.isEmpty()) {
            throw new IllegalArgumentException("a web server needs --origin");
        }
        Map<Id, PublicKey> keys = new LinkedHashMap<>(base.keys());
        for (Path file : keyFiles) {
            PublicKey key = ParsedFiles.read(file, ParsedFiles::attestationKey);
            keys.put(AttestationKeys.nodeId(key), key);
        }
        List<Voucher> vouchers = voucherOptions.extend(base);
        if (keys.isEmpty() && vouchers.isEmpty()) {
            throw new IllegalArgumentException(
                    "a server needs --key or --enrolment-key, or --gce-project or --cloud-node");
        }
        return new ServerEntry(
                base.role(),
                List.copyOf(allOrigins),
                Objects.requireNonNullElse(endpoint, base.endpoint()),
                new FieldRules(
                        names(base.requestFields().covered(), coveredFields),
                        names(base.requestFields().rewritten(), rewrittenFields)),
                isSoftware || base.software(),
                keys,
                vouchers,
                ownClock || base.ownClock(),
                bootStates(base, software),
                logs(base, software),
                files(base, software));
    }

    private static List<String> names(List<String> old, List<String> added) {
        return Stream.concat(old.stream(), added.stream().map(FieldSyntax::lowerCase))
                .distinct()
                .toList();
    }

    private List<BootState> bootStates(ServerEntry base, Software software) {
        if (software.bootStates().isEmpty()) {
            return base.bootStates();
        }
        Set<BootState> states = new LinkedHashSet<>(replace ? List.of() : base.bootStates());
        states.remove(BootState.UNPINNED);
        Set<Integer> pinned =
                states.isEmpty() ? Set.of() : states.iterator().next().pcrs().keySet();
        for (BootState given : software.bootStates()) {
            BootState state =
                    BootStates.toPin(given, pinned, logs(base, software).values());
            if (!state.events().isEmpty()) {
                states.remove(state); // An equal one may lack them.
            }
            states.add(state);
        }
        return List.copyOf(states);
    }

    private Map<LogKind, LogRule> logs(ServerEntry base, Software software) {
        Map<LogKind, LogRule> logs = new EnumMap<>(LogKind.class);
        logs.putAll(base.logs());
        boolean fresh = replace || base.files().isEmpty();
        for (HostList host : software.hosts()) {
            HostRules.add(logs, host, fresh);
            fresh = false;
        }
        boolean hasImaSource = software.logs().stream().anyMatch(log -> log.kind() == LogKind.IMA);
        if (ima || anyImaPolicy || allowViolations || sha1Padded || hasImaSource || logs.containsKey(LogKind.IMA)) {
            LogRule old = logs.getOrDefault(LogKind.IMA, LogRule.DEFAULT_IMA);
            logs.put(
                    LogKind.IMA,
                    new LogRule(
                            old.pcr(),
                            old.start(),
                            allowViolations || old.allowViolations(),
                            sha1Padded || old.sha1Padded(),
                            imaPolicies(logs.get(LogKind.IMA), software, fresh)));
        }
        if (appPcr != null || appStart != null) {
            LogRule old = logs.getOrDefault(LogKind.APP, LogRule.DEFAULT_APP);
            Digest start = appStart == null ? old.start() : Digest.parsePcr(appStart.replaceFirst("^0[xX]", ""));
            logs.put(LogKind.APP, LogRule.app(Objects.requireNonNullElse(appPcr, old.pcr()), start));
        }
        return logs;
    }

    /** A rule that exists and requires none may be for hosts that measure none, so it stays without --ima or their logs. */
    private List<Digest> imaPolicies(@Nullable LogRule old, Software software, boolean fresh) {
        List<Digest> listed = HostRules.listedImaPolicies(software);
        List<Digest> shown = HostRules.shownImaPolicies(software.logs());
        Set<Digest> policies = new LinkedHashSet<>();
        if (old == null || (ima && old.policies().isEmpty())) {
            if (!anyImaPolicy) {
                policies.addAll(listed.isEmpty() ? shown : listed);
                if (policies.isEmpty()) {
                    throw new IllegalArgumentException("no source has the IMA policy, so a host that measures less"
                            + " would pass: give --host, or --sums with a line for " + Host.IMA_POLICY
                            + ", or accept that with --any-ima-policy");
                }
            }
        } else if (!old.policies().isEmpty()) {
            policies.addAll(replace && !listed.isEmpty() ? List.of() : old.policies());
            policies.addAll(listed);
        } else if (fresh && !anyImaPolicy) {
            policies.addAll(shown);
        }
        return List.copyOf(policies);
    }

    private Map<Digest, String> files(ServerEntry base, Software software) {
        ApprovedFiles files = new ApprovedFiles(base.files());
        if (replace) {
            files.dropHostFiles();
        }
        software.files().forEach(files::addHostFile);
        for (SoftwareSources.Log log : software.logs()) {
            for (LogEntry measured : log.entries()) {
                if (ApprovedSoftware.isListable(measured)) {
                    files.addIfAbsent(new NamedDigest(measured.path(), Digest.of(measured.digest())));
                }
            }
        }
        return files.toMap();
    }
}
