package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.BootState;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Steps 5 and 6 for one policy entry: which boot state and prefixes give the quoted digest, and are they approved? */
public final class StateSearch {
    static final int MAX_DIGESTS = 65_536;

    /** A log as it was when the search began. {@code hint} is at most {@code size}. */
    private record Axis(LogCopy log, LogRule rule, int size, int hint) {}

    private final ApprovedSoftware software;
    private final byte[] pcrDigest;
    /** The shorter log first. */
    private final List<Axis> axes = new ArrayList<>();

    private final int[] lengths;
    private final MessageDigest sha256 = Bytes.digest("SHA-256");
    private @Nullable BootState found;
    private int budget;

    public StateSearch(ApprovedSoftware software, Epoch epoch, byte[] pcrDigest, Map<LogKind, LogCopy> logs) {
        this.software = software;
        this.pcrDigest = pcrDigest;
        ServerEntry entry = software.entry();
        logs.forEach((kind, log) -> {
            LogRule rule = entry.logs().get(kind);
            if (rule != null) {
                int size = log.size();
                axes.add(new Axis(log, rule, size, Math.min(hint(epoch, kind), size)));
            }
        });
        axes.sort(Comparator.comparingInt(Axis::size));
        lengths = new int[axes.size()];
    }

    public static int hint(Epoch epoch, LogKind kind) {
        return kind == LogKind.IMA ? epoch.imaEntries() : epoch.appEntries();
    }

    /** Tries the hints, and then, if {@code widely}, other lengths by rising distance from them. */
    boolean find(boolean widely) {
        budget = MAX_DIGESTS;
        int farthest = widely ? axes.stream().mapToInt(Axis::size).sum() : 0;
        for (int distance = 0; distance <= farthest && budget > 0 && found == null; distance++) {
            tryAt(distance);
        }
        return found != null;
    }

    /** After a successful {@link #find}, the first thing that the entry does not approve. */
    Optional<Finding> judge() {
        BootState boot = Optional.ofNullable(found).orElseThrow();
        Optional<Finding> finding = Optional.empty();
        for (int i = axes.size() - 1; i >= 0 && finding.isEmpty(); i--) {
            finding = axes.get(i).log().judge(software, boot, lengths[i]);
        }
        return finding;
    }

    private void tryAt(int distance) {
        if (axes.size() < 2) {
            tryLastAxis(distance);
            return;
        }
        Axis first = axes.get(0);
        int highest = Math.min(first.size(), first.hint() + distance);
        for (int length = Math.max(0, first.hint() - distance); length <= highest && found == null; length++) {
            lengths[0] = length;
            tryLastAxis(distance - Math.abs(length - first.hint()));
        }
    }

    private void tryLastAxis(int distance) {
        if (axes.isEmpty()) {
            tryBootStates();
            return;
        }
        int last = axes.size() - 1;
        Axis axis = axes.get(last);
        for (int offset : distance == 0 ? new int[] {0} : new int[] {-distance, distance}) {
            int length = axis.hint() + offset;
            if (found == null && length >= 0 && length <= axis.size()) {
                lengths[last] = length;
                tryBootStates();
            }
        }
    }

    private void tryBootStates() {
        SortedMap<Integer, byte[]> pcrs = new TreeMap<>();
        for (int i = 0; i < axes.size(); i++) {
            Axis axis = axes.get(i);
            pcrs.put(axis.rule().pcr(), axis.log().pcrAfter(axis.rule(), lengths[i]));
        }
        for (BootState boot : software.entry().bootStates()) {
            if (budget-- <= 0) {
                return;
            }
            boot.pcrs().forEach((pcr, value) -> pcrs.put(pcr, value.bytes()));
            pcrs.values().forEach(sha256::update);
            if (Arrays.equals(sha256.digest(), pcrDigest)) {
                found = boot;
                return;
            }
        }
    }
}
