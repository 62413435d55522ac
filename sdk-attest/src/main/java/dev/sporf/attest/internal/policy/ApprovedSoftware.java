package dev.sporf.attest.internal.policy;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.Measurement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Step 6 of an appraisal under one policy entry: the one rule for verifiers, {@code policy check} and the health check.
 * An entry for another PCR than its log's is not bound to the quote, so it counts neither for a log nor against it.
 * Compares by identity, so it can key a cache.
 */
public final class ApprovedSoftware {
    private static final String BOOT_AGGREGATE = "boot_aggregate";

    private final ServerEntry entry;

    public ApprovedSoftware(ServerEntry entry) {
        this.entry = entry;
    }

    public ServerEntry entry() {
        return entry;
    }

    /** Whether a policy could approve this measurement by listing its digest. */
    public static boolean isListable(Measurement measured) {
        return !measured.violation() && isListable(measured.algorithm(), measured.digest());
    }

    private static boolean isListable(String algorithm, byte[] digest) {
        return digest.length
                == switch (algorithm) {
                    case "sha256" -> 32;
                    case "sha384" -> 48;
                    case "sha512" -> 64;
                    default -> -1;
                };
    }

    /** The rules for how a log begins. */
    public Optional<Finding> judgeStart(LogKind kind, List<? extends Measurement> log, List<BootState> bootStates) {
        int first = firstBound(kind, log);
        if (kind == LogKind.APP) {
            return first < log.size() ? Optional.empty() : Optional.of(new Finding(null, "the app log is empty"));
        }
        if (first == log.size() || !isBootAggregate(log.get(first))) {
            return Optional.of(new Finding(null, "the ima log does not begin with " + BOOT_AGGREGATE));
        }
        Measurement aggregate = log.get(first);
        if (bootStates.stream().anyMatch(boot -> fits(aggregate, boot))) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                BOOT_AGGREGATE,
                "is not that of an approved boot (" + aggregate.algorithm() + " " + aggregate.digestHex() + ")"));
    }

    /**
     * The kernel measures an IMA policy as it loads it. A log that lacks that entry was made under rules that nobody
     * approved, so it may be silent about anything.
     */
    public Optional<Finding> judgePolicy(LogKind kind, List<? extends Measurement> log) {
        LogRule rule = rule(kind);
        boolean shown = rule.policies().isEmpty()
                || log.stream()
                        .filter(measured -> measured.pcr() == rule.pcr() && isListable(measured))
                        .anyMatch(measured -> rule.policies().contains(Digest.of(measured.digest())));
        return shown ? Optional.empty() : Optional.of(new Finding(null, "the ima log shows no approved IMA policy"));
    }

    /** Where the entries begin that {@link #judgeStart} leaves to {@link #judge}. */
    public int firstOrdinary(LogKind kind, List<? extends Measurement> log) {
        int first = firstBound(kind, log);
        return kind == LogKind.IMA && first < log.size() && isBootAggregate(log.get(first)) ? first + 1 : first;
    }

    public Optional<Finding> judge(LogKind kind, Measurement measured) {
        LogRule rule = rule(kind);
        if (measured.pcr() != rule.pcr()) {
            return Optional.empty();
        }
        if (measured.violation()) {
            return rule.allowViolations()
                    ? Optional.empty()
                    : Optional.of(new Finding(measured.path(), "is a violation: it was written while it was measured"));
        }
        byte[] bytes = measured.digest();
        if (!isListable(measured.algorithm(), bytes)) {
            return Optional.of(new Finding(
                    measured.path(), "is measured with " + measured.algorithm() + ", not SHA-256, SHA-384 or SHA-512"));
        }
        Digest digest = new Digest(bytes);
        return entry.files().containsKey(digest)
                ? Optional.empty()
                : Optional.of(Finding.unlisted(measured.path(), digest));
    }

    /**
     * The aggregate cannot always be computed: it may be of another bank, and systemd extends the PCRs after the kernel
     * has hashed them. Then it must be listed. One of SHA-1 cannot be, but covers only PCRs 0 to 7, which the quote
     * shows better.
     */
    private boolean fits(Measurement aggregate, BootState boot) {
        if (!isListable(aggregate)) {
            return aggregate.algorithm().equals("sha1") && boot.aggregate(8).isPresent();
        }
        Optional<Digest> digest = Optional.of(Digest.of(aggregate.digest()));
        return digest.equals(boot.aggregate(10))
                || digest.equals(boot.aggregate(8))
                || entry.files().containsKey(digest.get());
    }

    private static boolean isBootAggregate(Measurement measured) {
        return !measured.violation() && measured.path().equals(BOOT_AGGREGATE);
    }

    private int firstBound(LogKind kind, List<? extends Measurement> log) {
        int pcr = rule(kind).pcr();
        int first = 0;
        while (first < log.size() && log.get(first).pcr() != pcr) {
            first++;
        }
        return first;
    }

    private LogRule rule(LogKind kind) {
        return Objects.requireNonNull(entry.logs().get(kind), "the entry does not require this log");
    }
}
