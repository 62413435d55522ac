package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.policy.Approval;
import dev.sporf.attest.internal.policy.BootState;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.wire.Bytes;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/**
 * One copy of a log, which only grows, and the work done on it so far. An entry is hashed once for each rule and judged
 * once for each policy entry. Thread-safe.
 */
final class Replay {
    private final LogKind kind;
    private final List<LogEntry> entries = new ArrayList<>();
    /** For each rule, the PCR's value after 0, 1, 2 and so on entries. */
    private final Map<LogRule, List<byte[]>> values = new HashMap<>();
    /** How many entries are known to be approved. Weak, so that a replaced policy is forgotten. */
    private final Map<Approval, Integer> approved = new WeakHashMap<>();

    private int bytes;
    private int work;

    Replay(LogKind kind) {
        this.kind = kind;
    }

    synchronized int size() {
        return entries.size();
    }

    synchronized int bytes() {
        return bytes;
    }

    /** How many times an entry has been extended or judged. */
    synchronized int work() {
        return work;
    }

    synchronized void append(byte[] more) throws Rejection {
        List<LogEntry> parsed = Rejection.parsing(() -> {
            List<LogEntry> tail = LogParser.parse(more);
            LogParser.checkLimits(size() + tail.size(), (long) bytes + more.length);
            return tail;
        });
        entries.addAll(parsed);
        bytes += more.length;
    }

    /** The PCR's value after the first {@code length} entries. The caller must not change it. */
    synchronized byte[] pcrAfter(LogRule rule, int length) {
        List<byte[]> chain = values.computeIfAbsent(
                rule, unused -> new ArrayList<>(List.of(rule.start().bytes())));
        if (chain.size() <= length) {
            work += length + 1 - chain.size();
            MessageDigest sha256 = Bytes.digest("SHA-256");
            byte[] value = chain.get(chain.size() - 1);
            for (LogEntry entry : entries.subList(chain.size() - 1, length)) {
                if (entry.pcr() == rule.pcr()) {
                    // The usual case reuses this digest: finding a new one for each entry is slow in a new JVM.
                    boolean isPlain = !rule.sha1Padded() && !entry.violation();
                    byte[] measured = isPlain ? sha256.digest(entry.data()) : entry.extendValue(rule.sha1Padded());
                    sha256.update(value);
                    value = sha256.digest(measured);
                }
                chain.add(value);
            }
        }
        return chain.get(length);
    }

    /** The first thing that is wrong with the first {@code length} entries. */
    synchronized Optional<Finding> judge(Approval approval, BootState boot, int length) {
        Optional<Finding> finding = approval.judgeStart(kind, entries.subList(0, length), List.of(boot));
        int first = approval.firstOrdinary(kind, entries);
        int next = Math.max(first, approved.getOrDefault(approval, 0));
        int from = next;
        while (finding.isEmpty() && next < length) {
            finding = approval.judge(kind, entries.get(next));
            next += finding.isEmpty() ? 1 : 0;
        }
        work += next - from;
        approved.put(approval, next);
        return finding;
    }
}
