package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.policy.NodeCertificate;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.verify.NodeFiles.LogName;
import dev.sporf.attest.internal.wire.FormatException;
import dev.sporf.attest.internal.wire.Id;
import java.time.Instant;

/** Logs and certificates. They are judged whenever they are used, so they outlive a policy. Thread-safe. */
final class NodeCache {
    private static final int MAX_NODES = 256;
    private static final long MAX_LOG_BYTES = 128 << 20;

    private final Recent<LogName, CachedLog> logs = new Recent<>(2 * MAX_NODES);
    private final Recent<Id, byte[]> certificates = new Recent<>(MAX_NODES);

    CachedLog log(LogName name) {
        return logs.get(name, () -> new CachedLog(name));
    }

    void trim() {
        logs.trim(log -> log.current().bytes(), MAX_LOG_BYTES);
    }

    /** How many times an entry of the logs now held has been extended or judged. */
    int work() {
        return logs.values().stream().mapToInt(log -> log.current().work()).sum();
    }

    /** A certificate that is valid for the node under the entry. */
    NodeCertificate certificate(Id node, ServerEntry entry, NodeFiles source, Instant now) throws Rejection {
        byte[] held = certificates.get(node);
        if (held != null) {
            try {
                return NodeCertificate.verify(held, entry, node, now);
            } catch (FormatException ignored) {
                // The node may have a newer one.
            }
        }
        String unlisted = "the policy does not list the key of node " + node + ", and ";
        byte[] fetched = source.certificate(node)
                .orElseThrow(() -> Reason.UNKNOWN_SERVER.because(unlisted + "it has no certificate"));
        try {
            NodeCertificate certificate = NodeCertificate.verify(fetched, entry, node, now);
            certificates.put(node, fetched);
            return certificate;
        } catch (FormatException e) {
            throw Reason.UNKNOWN_SERVER.because(unlisted + e.getMessage());
        }
    }
}
