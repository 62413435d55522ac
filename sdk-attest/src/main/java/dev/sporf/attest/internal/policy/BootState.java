package dev.sporf.attest.internal.policy;

import dev.sporf.attest.internal.wire.Bytes;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** One allowed set of SHA-256 PCR values. */
public record BootState(SortedMap<Integer, Digest> pcrs) {
    public static final BootState UNPINNED = new BootState(new TreeMap<>());

    public BootState {
        pcrs = Collections.unmodifiableSortedMap(new TreeMap<>(pcrs));
    }

    /** The kernel's {@code boot_aggregate} over the first {@code count} PCRs, if all of them are pinned. */
    Optional<Digest> aggregate(int count) {
        SortedMap<Integer, Digest> first = pcrs.headMap(count);
        if (first.size() < count) {
            return Optional.empty();
        }
        MessageDigest sha256 = Bytes.digest("SHA-256");
        first.values().forEach(value -> sha256.update(value.bytes()));
        return Optional.of(Digest.of(sha256.digest()));
    }
}
