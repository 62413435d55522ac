package dev.sporf.prover.internal.settings;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Named settings, as text. A blank value counts as none, since an unset placeholder gives one. A parser refuses a
 * value with an IllegalArgumentException, whose message this class starts with the setting's name.
 */
public final class SettingParser {
    private final Function<String, @Nullable String> values;

    public SettingParser(Function<String, @Nullable String> values) {
        this.values = values;
    }

    /** Refuses a name that is not among the {@code known}, so that a typing mistake does not pass for a default. */
    public static void requireKnown(Collection<String> given, List<String> known) {
        for (String name : given) {
            require(known.contains(name), name + " is not a setting; these are: " + String.join(", ", known));
        }
    }

    public Optional<String> text(String name) {
        return Optional.ofNullable(values.apply(name)).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** A refusal quotes the value. */
    public <T> Optional<T> get(String name, Function<String, T> parser) {
        return text(name).map(text -> parse(name + "=" + text, text, parser));
    }

    /** A refusal leaves the value out, for one that may hold a password or that the parser quotes itself. */
    public <T> Optional<T> getUnquoted(String name, Function<String, T> parser) {
        return text(name).map(text -> parse(name, text, parser));
    }

    /** The items between commas and line breaks. A refusal quotes the item. */
    public <T> List<T> list(String name, Function<String, T> parser) {
        return text(name)
                .map(listOf(item -> parse(name + "=" + item, item, parser)))
                .orElse(List.of());
    }

    public static <T> Function<String, List<T>> listOf(Function<String, T> parser) {
        return text -> Arrays.stream(text.split("[,\\r\\n]", -1))
                .filter(item -> !item.isBlank())
                .map(item -> parser.apply(item.strip()))
                .toList();
    }

    /** Reads digits alone, for {@code min} of at least 0. */
    public static long longInRange(String text, long min, long max) {
        long value = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
        require(value >= min && value <= max, "needs a number from " + min + " to " + max);
        return value;
    }

    public static int intInRange(String text, int min, int max) {
        return (int) longInRange(text, min, max);
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static <T> T parse(String label, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(label + ": " + e.getMessage(), e);
        }
    }
}
