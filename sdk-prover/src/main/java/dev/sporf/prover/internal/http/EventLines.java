package dev.sporf.prover.internal.http;

import java.util.List;

/** Follows the lines of a {@code text/event-stream}, in whatever pieces it is written. Not thread-safe. */
public final class EventLines {
    private static final List<String> FIELDS = List.of(":", "data:", "event:", "id:", "retry:");

    private long lineLength;
    /** The one of {@link #FIELDS} that the line agrees with so far, or empty. */
    private String field = "";

    private boolean afterCarriageReturn;
    private boolean inEvent;

    /** Reads up to the end of the next event and returns that index, or reads all and returns -1. */
    public int endOfEvent(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            byte next = bytes[at];
            boolean isSecondHalf = afterCarriageReturn && next == '\n';
            afterCarriageReturn = next == '\r';
            if (next != '\r' && next != '\n') {
                extendLine(next);
            } else if (lineLength > 0) {
                lineLength = 0;
                inEvent = true;
            } else if (inEvent && !isSecondHalf) {
                inEvent = false;
                if (afterCarriageReturn && at + 1 < to && bytes[at + 1] == '\n') {
                    afterCarriageReturn = false;
                    return at + 2;
                }
                return at + 1;
            }
        }
        return -1;
    }

    /** The length of the unfinished line if it starts like a field or a comment, and otherwise 0. */
    public long openField() {
        return field.isEmpty() ? 0 : lineLength;
    }

    private void extendLine(byte next) {
        if (lineLength == 0) {
            field = "";
            for (String each : FIELDS) {
                field = each.charAt(0) == next ? each : field;
            }
        } else if (lineLength < field.length() && field.charAt((int) lineLength) != next) {
            field = "";
        }
        lineLength++;
    }
}
