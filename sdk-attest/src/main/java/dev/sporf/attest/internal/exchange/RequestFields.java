package dev.sporf.attest.internal.exchange;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which of a request's fields a commitment covers, and the one spelling of their values. Names are in lower case. */
public final class RequestFields {
    private static final List<String> FIXED_IN_READS = List.of(
            "authorization",
            "cookie",
            "content-type",
            "content-encoding",
            "idempotency-key",
            "x-http-method-override",
            "x-http-method",
            "x-method-override");
    private static final List<String> FIXED = Stream.concat(
                    FIXED_IN_READS.stream(),
                    Stream.of("if-match", "if-none-match", "if-modified-since", "if-unmodified-since", "if-range"))
            .toList();
    private static final Set<String> OF_A_HOP = Set.of(("accept-encoding baggage cache-control connection"
                    + " content-length expect forwarded host keep-alive pragma te traceparent tracestate trailer"
                    + " transfer-encoding upgrade via x-real-ip")
            .split(" "));
    private static final Set<String> CASELESS =
            Set.of("accept", "accept-charset", "accept-language", "content-encoding", "content-type");
    /** These are no lists, and yet their values have commas. */
    private static final Set<String> INDIVISIBLE =
            Set.of("authorization", "if-modified-since", "if-range", "if-unmodified-since");

    private RequestFields() {}

    /** The fields that change what a request means, and are therefore absent unless the commitment lists them. */
    public static List<String> fixed(String method) {
        return isRead(method) ? FIXED_IN_READS : FIXED;
    }

    /** Whether an honest proxy, cache or browser may add, change or strip the field. */
    public static boolean belongsToHop(String method, String name) {
        return OF_A_HOP.contains(name)
                || name.startsWith("proxy-")
                || name.startsWith("x-forwarded-")
                || (isRead(method) && (name.equals("range") || name.startsWith("if-")));
    }

    /** The value that is hashed, or null if the field is absent. */
    public static @Nullable String value(String name, List<String> lines) {
        String joined = null;
        for (String line : lines) {
            String trimmed = FieldSyntax.trim(line);
            if (!trimmed.isEmpty()) {
                joined = joined == null ? trimmed : joined + (name.equals("cookie") ? "; " : ", ") + trimmed;
            }
        }
        if (joined == null || !CASELESS.contains(name)) {
            return joined;
        }
        String lower = FieldSyntax.lowerCase(joined);
        return name.equals("content-type") && lower.contains("boundary=") ? joined : lower;
    }

    /** Whether lines that give the right {@link #value} would mislead an application, which reads only the first. */
    static boolean hidesValue(String name, List<String> lines) {
        return lines.size() > 1
                && (INDIVISIBLE.contains(name) || FieldSyntax.trim(lines.get(0)).isEmpty());
    }

    public static boolean isRead(String method) {
        return method.equals("GET") || method.equals("HEAD");
    }
}
