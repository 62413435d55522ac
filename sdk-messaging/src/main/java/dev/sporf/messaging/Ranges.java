package dev.sporf.messaging;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A set of sequence numbers, written as {@code 1-214,216-220}. A change costs O(log n). Not thread-safe. */
final class Ranges {
    /** The first and the last number of each range. No two ranges touch. */
    private final NavigableMap<Long, Long> ranges = new TreeMap<>();

    /** Reads more than {@link #appendTo} writes, so the caller compares the two. */
    static Ranges parse(String text) {
        Ranges parsed = new Ranges();
        for (String range : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            int dash = range.indexOf('-');
            long first = Long.parseLong(range, 0, Math.max(dash, 0), 10);
            long last = Long.parseLong(range, dash + 1, range.length(), 10);
            if (first > parsed.highest() && first <= last && last <= Envelope.MAX_NUMBER) {
                parsed.add(first, last);
            }
        }
        return parsed;
    }

    int count() {
        return ranges.size();
    }

    /** The greatest member, or 0. */
    long highest() {
        return ranges.isEmpty() ? 0 : ranges.lastEntry().getValue();
    }

    /** The first number of each range, rising. */
    LongStream starts() {
        return ranges.keySet().stream().mapToLong(Long::longValue);
    }

    boolean contains(long number) {
        Map.Entry<Long, Long> range = ranges.floorEntry(number);
        return range != null && number <= range.getValue();
    }

    /** Adds a range, none of whose numbers is a member yet. */
    void add(long first, long last) {
        Map.Entry<Long, Long> below = ranges.lowerEntry(first);
        Long above = ranges.get(last + 1);
        ranges.put(
                below != null && below.getValue() == first - 1 ? below.getKey() : first, above == null ? last : above);
        ranges.remove(last + 1);
    }

    void remove(long number) {
        Map.Entry<Long, Long> range = ranges.floorEntry(number);
        if (range == null || range.getValue() < number) {
            return;
        }
        if (number < range.getValue()) {
            ranges.put(number + 1, range.getValue());
        }
        if (number > range.getKey()) {
            ranges.put(range.getKey(), number - 1);
        } else {
            ranges.remove(number);
        }
    }

    /** Removes the members up to a number, and returns them. */
    Ranges takeUpTo(long number) {
        Ranges taken = new Ranges();
        while (!ranges.isEmpty() && ranges.firstKey() <= number) {
            Map.Entry<Long, Long> range = ranges.pollFirstEntry();
            taken.ranges.put(range.getKey(), Math.min(range.getValue(), number));
            if (range.getValue() > number) {
                ranges.put(number + 1, range.getValue());
            }
        }
        return taken;
    }

    StringBuilder appendTo(StringBuilder text) {
        int start = text.length();
        ranges.forEach((first, last) -> text.append(text.length() == start ? "" : ",")
                .append((long) first)
                .append('-')
                .append((long) last));
        return text;
    }
}
