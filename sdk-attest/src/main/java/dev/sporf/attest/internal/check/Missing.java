package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.check.NodeRecords.Extent;
import dev.sporf.attest.internal.check.NodeRecords.LogName;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import java.util.List;

/** What a check needs before it can go on. It is no verdict: the caller supplies the thing and runs the check again. */
@SuppressWarnings("serial") // It never leaves the verifier.
public abstract sealed class Missing extends Exception {
    private Missing() {
        super(null, null, false, false);
    }

    /** A log, read to this extent. {@code hint} is the epoch's count of its entries. */
    public static final class Log extends Missing {
        public final LogName name;
        public final Extent extent;
        public final int hint;

        public Log(LogName name, Extent extent, int hint) {
            this.name = name;
            this.extent = extent;
            this.hint = hint;
        }
    }

    /** The certificate that a node has at present. */
    public static final class Certificate extends Missing {
        public final Id node;

        public Certificate(Id node) {
            this.node = node;
        }
    }

    /** The result of {@link AppraisalSteps#appraise} for an epoch under these entries. */
    public static final class Appraisal extends Missing {
        public final Epoch epoch;
        public final List<ApprovedSoftware> entries;

        public Appraisal(Epoch epoch, List<ApprovedSoftware> entries) {
            this.epoch = epoch;
            this.entries = entries;
        }
    }
}
