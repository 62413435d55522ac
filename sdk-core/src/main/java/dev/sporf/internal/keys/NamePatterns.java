package dev.sporf.internal.keys;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A list of names, of which each may start or end with {@code *}. Case matters. Immutable. */
public final class NamePatterns {
    /** What is left out would be a forgotten comma, another format's quoting, or invisible. */
    private static final Pattern SENDER = Pattern.compile("[^\\p{Z}\\p{Cc}\\p{Cf}*\"\\[\\];]*");

    private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9._-]*");

    private final Set<String> exact = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();
    private final List<String> suffixes = new ArrayList<>();

    /** Reads a list with commas. An empty one matches nothing. */
    public static NamePatterns senders(String list) {
        return new NamePatterns(list, SENDER, "no space, quote, bracket or semicolon");
    }

    /** The same, for the names that Kafka allows. */
    public static NamePatterns topics(String list) {
        return new NamePatterns(list, TOPIC, "only letters, digits, '.', '_' and '-'");
    }

    private NamePatterns(String list, Pattern allowed, String rule) {
        for (String item : list.split(",", -1)) {
            String name = item.strip();
            String fixed = name;
            if (name.startsWith("*")) {
                fixed = name.substring(1);
                suffixes.add(fixed);
            } else if (name.endsWith("*")) {
                fixed = name.substring(0, name.length() - 1);
                prefixes.add(fixed);
            } else if (!name.isEmpty()) {
                exact.add(name);
            }
            if (!allowed.matcher(fixed).matches()) {
                throw new IllegalArgumentException(
                        "names are separated by commas, and have " + rule + ", and at most one *, first or last");
            }
        }
    }

    /** Costs one look-up, and one comparison for each name with a {@code *}. */
    public boolean match(String name) {
        return exact.contains(name)
                || prefixes.stream().anyMatch(name::startsWith)
                || suffixes.stream().anyMatch(name::endsWith);
    }
}
