package dev.sporf.prover.internal.http;

import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.outgoing.SignatureBase;
import dev.sporf.prover.ResponseHead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a response's fields as a client will. */
public final class CoveredFields {
    private CoveredFields() {}

    /** Those of {@link Exchange#COVERED} that are present. It may join the lines of one in the response too. */
    public static Map<String, String> of(ResponseHead head) {
        Map<String, String> fields = new HashMap<>();
        for (String name : Exchange.COVERED) {
            List<String> lines = head.lines(name);
            String value = join(lines);
            if (value != null) {
                fields.put(name, value);
                // RFC 9421 wraps each line of a value that is not ASCII, and a browser sees only the lines joined.
                // One line suits both.
                if (lines.size() > 1 && !SignatureBase.isAscii(value)) {
                    head.set(name, value);
                }
            }
        }
        return fields;
    }

    /** A field's lines, trimmed and joined; null if it is absent. */
    public static @Nullable String value(ResponseHead head, String name) {
        return join(head.lines(name));
    }

    private static @Nullable String join(List<String> lines) {
        String joined = null;
        for (String line : lines) {
            joined = joined == null ? line.trim() : joined + ", " + line.trim();
        }
        return joined;
    }
}
