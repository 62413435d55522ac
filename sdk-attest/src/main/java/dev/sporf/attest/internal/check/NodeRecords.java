package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Id;
import java.util.Optional;

/**
 * The logs and certificates at hand, which are trusted for nothing. No method waits: it gives the thing, throws the
 * {@link Rejection} that the attempt to get it met, or says that it is {@link Missing}.
 */
public interface NodeRecords {
    /** Prints as in an endpoint's path and in an evidence file. */
    record LogName(Id node, Id boot, LogKind kind) {
        @Override
        public String toString() {
            return node + "/" + boot + "/" + kind.label();
        }
    }

    /** How far a copy of a log must reach, in the order in which an appraisal asks. */
    enum Extent {
        /** To the epoch's hint, or to the end if the server has fewer entries. */
        HINTED,
        /** To where the log ended at some moment after the quote. */
        TO_END,
        /** Likewise, and with no entry that was read before the quote. */
        AFRESH
    }

    LogCopy log(LogName name, Extent extent, int hint) throws Rejection, Missing.Log;

    /** The node's present certificate; empty if it has none. */
    Optional<byte[]> certificate(Id node) throws Rejection, Missing.Certificate;

    /** A certificate from an earlier appraisal, which the node may have replaced since. */
    default Optional<byte[]> heldCertificate(Id node) {
        return Optional.empty();
    }
}
