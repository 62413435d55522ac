package dev.sporf.attest.internal.log;

import dev.sporf.attest.internal.tpm.Bank;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;

/** How entries extend one PCR. Entries for other PCRs are passed over. */
public record Replay(int pcr, Bank bank, boolean sha1Padded) {
    public byte[] extend(byte[] value, LogEntry entry) {
        return entry.pcr() == pcr ? bank.extend(value, entry.extendValue(bank, sha1Padded)) : value;
    }

    public byte[] over(byte[] start, List<LogEntry> entries) {
        byte[] value = start;
        for (LogEntry entry : entries) {
            value = extend(value, entry);
        }
        return value;
    }

    /** How many entries lead from one value to the other. A log may have run ahead of its PCR. */
    public OptionalInt entriesBetween(byte[] start, byte[] target, List<LogEntry> entries) {
        byte[] value = start;
        int count = 0;
        while (!Arrays.equals(value, target)) {
            if (count == entries.size()) {
                return OptionalInt.empty();
            }
            value = extend(value, entries.get(count++));
        }
        return OptionalInt.of(count);
    }
}
