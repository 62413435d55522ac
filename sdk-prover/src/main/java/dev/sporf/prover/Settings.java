package dev.sporf.prover;

import dev.sporf.prover.internal.settings.SettingParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Lets an adapter keep settings of its own in one map with the prover's, and read them by the same rules. Values are
 * trimmed, a blank one counts as none, and each refusal is an {@link IllegalArgumentException} that starts with the
 * setting's name. Immutable.
 */
public final class Settings {
    private final Map<String, String> values;
    private final SettingParser parser;

    /** Refuses a name that is not among the {@code known}, so that a typing mistake does not pass for a default. */
    public Settings(Map<String, String> values, List<String> known) {
        SettingParser.requireKnown(values.keySet(), known);
        this.values = new HashMap<>(values);
        this.parser = new SettingParser(this.values::get);
    }

    public Optional<String> text(String name) {
        return parser.text(name);
    }

    /** A number from {@code min}, which is at least 0, to {@code max}. */
    public long number(String name, long min, long max, long otherwise) {
        return parser.get(name, text -> SettingParser.longInRange(text, min, max))
                .orElse(otherwise);
    }

    /** The items between commas and line breaks. */
    public List<String> list(String name) {
        return parser.list(name, Function.identity());
    }

    /** The values of these names, such as {@link Prover#SETTINGS}. */
    public Map<String, String> only(List<String> names) {
        Map<String, String> chosen = new HashMap<>(values);
        chosen.keySet().retainAll(names);
        return chosen;
    }
}
