package dev.sporf;

import dev.sporf.internal.hash.BytesKey;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** A set of about 2 MiB at most, which forgets what was used longest ago. Not thread-safe. */
final class RecentSet {
    private static final int MAX_BYTES = 2 << 20;
    private static final int ENTRY_BYTES = 96;

    private final Map<BytesKey, Boolean> members = new LinkedHashMap<>(16, 0.75f, true);
    private int bytes;

    boolean contains(BytesKey member) {
        return members.get(member) != null;
    }

    void clear() {
        members.clear();
        bytes = 0;
    }

    void add(BytesKey member) {
        if (members.put(member, true) == null) {
            bytes += ENTRY_BYTES + member.array().length;
        }
        for (Iterator<BytesKey> oldest = members.keySet().iterator(); bytes > MAX_BYTES; oldest.remove()) {
            bytes -= ENTRY_BYTES + oldest.next().array().length;
        }
    }
}
