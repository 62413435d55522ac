package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Turns measurements into entries of the application's log. */
final class Measurements {
    private Measurements() {}

    static List<LogEntry> entries(List<NamedDigest> measured, int pcr) {
        return measured.stream()
                .map(one -> LogEntry.of(pcr, one.digest().bytes(), one.name()))
                .toList();
    }

    /** The candidates that the log lacks, each once, so that a restart does not lengthen it. */
    static List<LogEntry> missingFrom(List<LogEntry> log, List<LogEntry> candidates) throws IOException {
        Set<ByteBuffer> seen = new HashSet<>();
        log.forEach(entry -> seen.add(ByteBuffer.wrap(entry.data())));
        List<LogEntry> missing = new ArrayList<>();
        for (LogEntry entry : candidates) {
            if (seen.add(ByteBuffer.wrap(entry.data()))) {
                missing.add(entry);
            }
        }
        try {
            LogParser.checkLimits(
                    log.size() + missing.size(), (long) LogWriter.length(log) + LogWriter.length(missing));
        } catch (FormatException e) {
            throw new IOException("cannot measure more files, or " + e.getMessage(), e);
        }
        return missing;
    }
}
