package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns files into entries of the application's log. */
final class Measurements {
    private Measurements() {}

    /** Links are followed, as a class loader would follow them. */
    static List<LogEntry> of(Collection<Path> roots, int pcr) throws IOException {
        List<LogEntry> entries = new ArrayList<>();
        for (Path root : roots) {
            try (Stream<Path> tree = Files.walk(root.toAbsolutePath().normalize(), FileVisitOption.FOLLOW_LINKS)) {
                for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                    entries.add(LogEntry.of(pcr, sha256(file), file.toString()));
                }
            } catch (IOException | UncheckedIOException e) {
                throw new IOException("cannot measure " + root + ": " + e, e);
            }
        }
        return entries;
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

    private static byte[] sha256(Path file) throws IOException {
        MessageDigest digest = Bank.SHA256.newDigest();
        try (InputStream in = Files.newInputStream(file)) {
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        }
        return digest.digest();
    }
}
