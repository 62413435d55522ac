package dev.sporf.messaging.kafka;

import dev.sporf.messaging.internal.audit.PartitionDigest;
import dev.sporf.messaging.internal.audit.PartitionDigest.Span;
import dev.sporf.messaging.kafka.Finding.Kind;

/** Holds a partition to what a checkpoint recorded of it. Not thread-safe. */
final class Past {
    private final PartitionDigest recorded;
    private final PartitionDigest.Builder found;

    Past(PartitionDigest recorded) {
        this.recorded = recorded;
        this.found = new PartitionDigest.Builder(recorded.start(), recorded.end());
    }

    void add(long offset, long timestamp, byte[] digest) {
        found.add(offset, timestamp, digest);
    }

    /** For a partition that now has the offsets from {@code start} up to {@code end}. */
    void compare(long start, long end, Cleanup cleanup, Findings findings) {
        PartitionDigest present = found.build();
        for (int i = 0; i < recorded.spans().size() && recorded.offset(i + 1) <= end; i++) {
            Span then = recorded.spans().get(i);
            Span now = present.spans().get(i);
            long first = recorded.offset(i);
            long last = recorded.offset(i + 1) - 1;
            long lost = then.count() - now.count();
            if (then.equals(now) || (last < start && then.latest() < cleanup.expiresBefore())) {
                continue;
            }
            if (lost > 0 && (cleanup.compacts() || (first < start && last >= start))) {
                String detail = "these have lost records to the log's start or to compaction since the checkpoint";
                findings.add(Kind.UNCHECKED, first, last, now.count(), detail + ", and cannot be compared with it");
            } else if (lost > 0) {
                findings.add(Kind.DELETED, first, last, lost, "in the checkpoint, and " + Gap.AGAINST_SETTINGS);
            } else {
                long count = Math.max(then.count(), now.count());
                findings.add(Kind.REWRITTEN, first, last, count, "not what the checkpoint recorded");
            }
        }
        if (end < recorded.end()) {
            findings.add(
                    Kind.TRUNCATED, end, recorded.end() - 1, recorded.end() - end, "in the checkpoint, and cut off");
        }
    }

    /** For a topic that has the checkpoint's name, and another id. */
    void reportReplaced(Findings findings) {
        long length = recorded.end() - recorded.start();
        if (length > 0) {
            String detail = "the checkpoint's topic was deleted, or is in another cluster";
            findings.add(Kind.REWRITTEN, recorded.start(), recorded.end() - 1, length, detail);
        }
    }
}
