package dev.sporf.messaging.kafka;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers of one producer's run that a consumer has met in one partition, and where.
 *
 * <p>A number is a repeat only if it is known to stand at a <i>lower offset</i>. So reading a record
 * again, for whatever reason, never makes it one, and a copy is refused each time that it is read.
 * Facts are only ever made vaguer, in the direction of later offsets, which can miss a repeat when old
 * offsets are read again but cannot invent one. Not thread-safe.
 */
final class Run {
    /** How many separate spans of vague facts are kept. Only a run that is not ordered has more than a few. */
    private static final int MAX_VAGUE_SPANS = 16;

    enum Sighting {
        FIRST,
        REPEAT,
        /** The number lies among some that were seen and some that were not. */
        UNCERTAIN
    }

    /** Numbers that were all met by a certain offset. */
    final class Span {
        final long first;
        long last;

        /** The offset of {@code last} if exact; otherwise one that none of the numbers is beyond. */
        long offset;

        /** Whether consecutive numbers stand at consecutive offsets. */
        private boolean exact;

        /** Whether some of the numbers may not have been met. */
        boolean holes;

        Span(long first, long last, long offset, boolean holes) {
            this.first = first;
            this.last = last;
            this.offset = offset;
            this.holes = holes;
        }

        private long offsetOf(long number) {
            return exact ? offset - (last - number) : offset;
        }

        private boolean isContinuedBy(long number, long at) {
            return exact && number == last + 1 && at == offset + 1;
        }

        private void absorb(Span higher) {
            holes |= higher.holes || higher.first > last + 1;
            last = higher.last;
            offset = Math.max(offset, higher.offset);
        }

        /** Gives up the exact offsets, and joins its neighbours unless theirs are later, as when a log is read again. */
        void blur() {
            if (!makeVague(this)) {
                return;
            }
            Span higher = value(spans.higherEntry(first));
            if (higher != null && higher.offset <= offset) {
                merge(this, higher, ordered);
            }
            Span lower = value(spans.lowerEntry(first));
            if (lower != null && lower.offset <= offset) {
                merge(lower, this, ordered);
            }
            while (spans.size() - exactSpans > MAX_VAGUE_SPANS && mergeLowestPair()) {
                // Any that are left stand between exact spans, whose number is bounded.
            }
        }
    }

    /** The latest time at which one of these records was signed. */
    long signedAt;

    private final NavigableMap<Long, Span> spans = new TreeMap<>();
    private int exactSpans;
    private boolean ordered;

    /** The highest span, if the last number added was its last. */
    private @Nullable Span growing;

    /**
     * Judges a number, and changes nothing.
     *
     * @param rising whether honest records of this run stand in the order of their numbers. Then a
     *     number that was skipped (failed, aborted, compacted away) cannot honestly come later either
     */
    Sighting judge(long number, long offset, boolean rising) {
        if (growing != null && number > growing.last) {
            return Sighting.FIRST;
        }
        Span span = holding(number);
        if (span != null) {
            if (offset <= span.offsetOf(number)) {
                return Sighting.FIRST;
            }
            return span.holes && !rising ? Sighting.UNCERTAIN : Sighting.REPEAT;
        }
        Span higher = value(spans.higherEntry(number));
        return rising && higher != null && offset > higher.offsetOf(higher.first) ? Sighting.REPEAT : Sighting.FIRST;
    }

    /** Whether the number is beyond all that were met. */
    boolean isBeyond(long number) {
        return number > spans.lastEntry().getValue().last;
    }

    /** Notes a number that was judged the first, and reports any exact span that this starts. */
    void add(long number, long offset, boolean rising, Consumer<Span> started) {
        ordered = rising;
        Span span = growing != null && growing.isContinuedBy(number, offset) ? growing : null;
        if (span == null) {
            Span old = holding(number);
            if (old != null) {
                if (old.exact && old.offsetOf(number) == offset) {
                    return;
                }
                cut(old, number, offset);
            }
            span = value(spans.lowerEntry(number));
            boolean highest = spans.higherKey(number) == null;
            if (span == null || !span.isContinuedBy(number, offset)) {
                Span fresh = new Span(number, number, offset, false);
                fresh.exact = true;
                exactSpans++;
                spans.put(number, fresh);
                growing = highest ? fresh : null;
                started.accept(fresh);
                return;
            }
            growing = highest ? span : null;
        }
        span.last = number;
        span.offset = offset;
    }

    /** Takes a number out of a span, because its record is being read again and its own offset is known. */
    private void cut(Span span, long number, long offset) {
        if (number < span.last) {
            spans.put(number + 1, new Span(number + 1, span.last, span.offset, span.holes));
        }
        if (number == span.first) {
            makeVague(span);
            spans.remove(number);
        } else {
            long below = span.offsetOf(number - 1);
            span.offset = ordered && !span.exact ? Math.min(below, offset - 1) : below;
            span.last = number - 1;
        }
    }

    /** Adds numbers, above all others, that a commit says were met by an offset. */
    void restore(long first, long last, long offset, boolean holes) {
        spans.put(first, new Span(first, last, offset, holes));
    }

    /** What is known to stand below an offset, lowest first, as few vague spans. */
    List<Span> before(long offset) {
        List<Span> result = new ArrayList<>(1);
        Span highest = null;
        for (Span span : spans.descendingMap().values()) {
            if (span.offsetOf(span.first) >= offset) {
                continue;
            }
            long last = span.exact ? span.last - Math.max(0, span.offset - (offset - 1)) : span.last;
            if (ordered) {
                return List.of(new Span(1, last, offset - 1, true));
            }
            Span part = new Span(span.first, last, offset - 1, span.holes);
            if (highest != null && (highest.first == last + 1 || result.size() == MAX_VAGUE_SPANS)) {
                part.absorb(result.remove(result.size() - 1));
            }
            result.add(part);
            highest = part;
        }
        Collections.reverse(result);
        return result;
    }

    private boolean makeVague(Span span) {
        if (!span.exact) {
            return false;
        }
        span.exact = false;
        exactSpans--;
        return true;
    }

    private boolean merge(Span lower, Span higher, boolean acrossGap) {
        if (lower.exact || higher.exact) {
            return false;
        }
        if (!acrossGap && higher.first > lower.last + 1) {
            return false;
        }
        lower.absorb(higher);
        spans.remove(higher.first);
        growing = null;
        return true;
    }

    /** Closes the lowest gap, which a late record is least likely to fill. */
    private boolean mergeLowestPair() {
        Span lower = null;
        for (Span span : spans.values()) {
            if (lower != null && merge(lower, span, true)) {
                return true;
            }
            lower = span;
        }
        return false;
    }

    private @Nullable Span holding(long number) {
        Span span = value(spans.floorEntry(number));
        return span != null && number <= span.last ? span : null;
    }

    private static @Nullable Span value(Map.@Nullable Entry<Long, Span> entry) {
        return entry == null ? null : entry.getValue();
    }
}
