package dev.sporf.attest.internal.check;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One range of bytes, as RFC 9110 section 14.1.2 has it.
 *
 * @param first if negative, that many bytes from the end
 * @param last {@link Long#MAX_VALUE} for the end
 */
public record ByteRange(long first, long last) {
    private static final Pattern RANGE = Pattern.compile("(?i)bytes=(?:(\\d{1,15})-(\\d{1,15})?|(-0*[1-9]\\d{0,14}))");
    private static final Pattern CONTENT_RANGE = Pattern.compile("(?i)bytes (?:\\d+-\\d+|\\*)/(\\d{1,15})");
    private static final Pattern PART = Pattern.compile("(?i)bytes (\\d{1,15})-(\\d{1,15})/(?:\\d{1,15}|\\*)");

    /** Empty unless this value of {@code Range} asks for one range of bytes. */
    public static Optional<ByteRange> parse(String header) {
        Matcher range = RANGE.matcher(header);
        if (!range.matches()) {
            return Optional.empty();
        }
        long first = Long.parseLong(range.group(1) == null ? range.group(3) : range.group(1));
        long last = range.group(2) == null ? Long.MAX_VALUE : Long.parseLong(range.group(2));
        return first <= last ? Optional.of(new ByteRange(first, last)) : Optional.empty();
    }

    /** The whole length in a value of {@code Content-Range}, or -1. */
    public static long totalOf(String contentRange) {
        Matcher parts = CONTENT_RANGE.matcher(contentRange);
        return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
    }

    public long startIn(long total) {
        return first < 0 ? Math.max(0, total + first) : first;
    }

    /** The {@code Content-Range} of the 206, or of the 416 if the range starts past the end. */
    public String contentRange(long total) {
        return "bytes " + (startIn(total) < total ? startIn(total) + "-" + Math.min(last, total - 1) : "*") + "/"
                + total;
    }

    /** Whether a 206 with this {@code Content-Range} has this range, or its start, as RFC 9110 section 15.3.7 allows. */
    boolean isAnsweredBy(String contentRange) {
        Matcher part = PART.matcher(contentRange);
        if (!part.matches()) {
            return false;
        }
        long total = totalOf(contentRange);
        long start = total < 0 ? first : startIn(total);
        long end = Long.parseLong(part.group(2));
        return Long.parseLong(part.group(1)) == start && start <= end && end <= last && (total < 0 || end < total);
    }
}
