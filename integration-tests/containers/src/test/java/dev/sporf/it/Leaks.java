package dev.sporf.it;

import java.util.List;

final class Leaks {
    private Leaks() {}

    /** The server's threads. Those of the tests' verifier end by themselves when idle. */
    static List<String> sporfThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("sporf-") && !name.startsWith("sporf-verif"))
                .toList();
    }
}
