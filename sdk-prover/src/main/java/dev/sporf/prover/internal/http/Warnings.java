package dev.sporf.prover.internal.http;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Logs each problem once. Their texts are constants, so there are few. Thread-safe. */
public final class Warnings {
    public static final System.Logger LOG = System.getLogger("dev.sporf.prover");

    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    public void once(String problem, String path) {
        if (logged.add(problem)) {
            LOG.log(Level.WARNING, "Sporf: " + problem + " (first seen at " + path + ")");
        }
    }
}
