package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Id;
import java.util.Optional;

/** Where an appraisal gets logs and certificates: a server, or an evidence file. Trusted for nothing. */
public interface NodeFiles {
    /** The entries from number {@code from} to the end. */
    byte[] log(LogName name, int from) throws Rejection;

    Optional<byte[]> certificate(Id node) throws Rejection;

    /** Prints as in an endpoint's path and in an evidence file. */
    record LogName(Id node, Id boot, LogKind kind) {
        @Override
        public String toString() {
            return node + "/" + boot + "/" + kind.label();
        }
    }
}
