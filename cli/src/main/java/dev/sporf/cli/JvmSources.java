package dev.sporf.cli;

import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.prover.internal.software.Jdk;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.software.Values;
import dev.sporf.release.Environment;
import dev.sporf.release.Release;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which JVM a server runs in, and with which values. All but the salt may repeat. */
final class JvmSources {
    @Option(names = "--jdk", paramLabel = "HOME", description = "A copy of the server's JDK.")
    List<Path> jdks = new ArrayList<>();

    @Option(names = "--agent", paramLabel = "JAR[=ARGS]", description = "A copy of a Java agent, with its arguments.")
    List<String> agents = new ArrayList<>();

    @Option(
            names = "--jvm-option",
            paramLabel = "OPTION",
            description = "An option as the JVM is given it, or a variable such as LD_PRELOAD=FILE.")
    List<String> options = new ArrayList<>();

    @Option(names = "--value", paramLabel = "NAME=VALUE", description = "A value that the application measures.")
    List<String> ownValues = new ArrayList<>();

    @Option(names = "--salt", paramLabel = "FILE", description = "The servers' value-salt, for what may be secret.")
    @Nullable
    Path salt;

    List<NamedDigest> read() throws IOException {
        Values values = new Values(salt, "give it to --salt");
        List<String> given = new ArrayList<>(options);
        agents.forEach(agent -> given.add("-javaagent:" + agent));
        List<NamedDigest> measured = new ArrayList<>(Environment.ofOptions(given, values));
        for (String value : ownValues) {
            String[] parts = value.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("--value takes NAME=VALUE");
            }
            measured.addAll(values.ofApplication(Map.of(parts[0], parts[1])));
        }
        for (Path home : jdks) {
            measured.addAll(Jdk.at(home));
        }
        return measured;
    }

    static Optional<String> missingJdk(ServerEntry entry) {
        return !Release.lacksJdk(entry)
                ? Optional.empty()
                : Optional.of("a " + entry.role().label() + " entry names no JDK. Servers measure theirs, and any"
                        + " agent or option that loads code: approve those with --jdk, --agent and --jvm-option");
    }
}
