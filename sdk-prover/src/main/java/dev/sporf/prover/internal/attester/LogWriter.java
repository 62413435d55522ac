package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogParser;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes what {@link LogParser} reads. */
public final class LogWriter {
    private LogWriter() {}

    public static int length(List<LogEntry> entries) {
        return entries.stream().mapToInt(LogEntry::length).sum();
    }

    public static byte[] write(List<LogEntry> entries) {
        ByteBuffer out = ByteBuffer.allocate(length(entries));
        entries.forEach(entry -> out.put(entry.toBytes()));
        return out.array();
    }

    /** The entries from number {@code first} on; none if there are fewer. */
    public static byte[] writeFrom(List<LogEntry> entries, int first) {
        return write(entries.subList(Math.min(first, entries.size()), entries.size()));
    }
}
