package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;

import dev.sporf.attest.internal.check.NodeRecords.Extent;
import dev.sporf.attest.internal.check.NodeRecords.LogName;
import dev.sporf.attest.internal.wire.Id;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The logs and certificates of an evidence file. Each log is whole, and there is nowhere to ask for more. */
final class SavedRecords implements NodeRecords {
    private final EvidenceFile file;
    private final Map<LogName, LogCopy> parsed = new HashMap<>();

    SavedRecords(EvidenceFile file) {
        this.file = file;
    }

    @Override
    public LogCopy log(LogName name, Extent extent, int hint) throws Rejection {
        LogCopy copy = parsed.get(name);
        if (copy == null) {
            byte[] log = file.logs().get(name.toString());
            if (log == null && extent == Extent.HINTED && hint == 0) {
                return new LogCopy(name.kind());
            }
            if (log == null) {
                throw new Rejection(PROOF_UNAVAILABLE, "the evidence lacks the log " + name);
            }
            copy = new LogCopy(name.kind());
            copy.append(log);
            parsed.put(name, copy);
        }
        return copy;
    }

    @Override
    public Optional<byte[]> certificate(Id node) {
        return Optional.ofNullable(file.certificates().get(node.toString()));
    }
}
