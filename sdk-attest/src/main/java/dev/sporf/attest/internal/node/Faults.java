package dev.sporf.attest.internal.node;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** What is wrong with a node right now, by part. A fault is logged when it begins and when it ends. Thread-safe. */
public final class Faults {
    private static final System.Logger LOG = System.getLogger("dev.sporf");

    private final Map<String, String> current = new ConcurrentHashMap<>();

    public void report(String part, String problem) {
        if (current.put(part, problem) == null) {
            LOG.log(Level.WARNING, "Sporf " + part + ": " + problem);
        }
    }

    public void report(String part, String problem, Exception cause) {
        report(part, problem + " (" + Objects.requireNonNullElse(cause.getMessage(), cause.toString()) + ")");
    }

    /** Reports these problems, or clears the part if there are none. */
    public void set(String part, List<String> problems) {
        if (problems.isEmpty()) {
            clear(part);
        } else {
            report(part, String.join("; ", problems));
        }
    }

    public void clear(String part) {
        if (current.containsKey(part) && current.remove(part) != null) {
            LOG.log(Level.INFO, "Sporf " + part + ": working again");
        }
    }

    public Map<String, String> current() {
        return new TreeMap<>(current);
    }
}
