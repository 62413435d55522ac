package dev.sporf.prover.internal.node;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.wire.Id;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** What a verifier fetches in order to appraise epochs: logs and certificates. Empty means "not here". */
public interface NodeFileSource {
    Optional<byte[]> log(Id node, Id boot, LogKind kind, int fromEntry) throws IOException;

    Optional<byte[]> certificate(Id node) throws IOException;

    /** Asks {@code other} for what this one lacks. */
    default NodeFileSource or(NodeFileSource other) {
        NodeFileSource first = this;
        return new NodeFileSource() {
            @Override
            public Optional<byte[]> log(Id node, Id boot, LogKind kind, int fromEntry) throws IOException {
                Optional<byte[]> log = first.log(node, boot, kind, fromEntry);
                return log.isPresent() ? log : other.log(node, boot, kind, fromEntry);
            }

            @Override
            public Optional<byte[]> certificate(Id node) throws IOException {
                Optional<byte[]> certificate = first.certificate(node);
                return certificate.isPresent() ? certificate : other.certificate(node);
            }
        };
    }

    /** A whole log's entries from number {@code fromEntry} on. */
    static byte[] tail(byte[] log, int fromEntry) {
        if (fromEntry == 0) {
            return log;
        }
        int skipped = LogParser.parse(log).stream()
                .limit(fromEntry)
                .mapToInt(LogEntry::length)
                .sum();
        return Arrays.copyOfRange(log, skipped, log.length);
    }
}
