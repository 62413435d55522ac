package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogKind;
import java.util.Map;
import java.util.SortedMap;

/**
 * What a policy needs to know of an attester, besides its key and its files.
 *
 * @param pinnedPcrs the SHA-256 values of the quoted PCRs that have no log
 */
public record AttesterState(SortedMap<Integer, byte[]> pinnedPcrs, Map<LogKind, Log> logs) {
    /** A log's PCR, and the value of that PCR before the first entry. */
    public record Log(int pcr, byte[] start, boolean sha1Padded) {}
}
