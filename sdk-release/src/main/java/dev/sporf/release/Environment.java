package dev.sporf.release;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.boot.internal.config.NodeEnvironment;
import dev.sporf.internal.program.Exit;
import dev.sporf.prover.internal.software.Jdk;
import dev.sporf.prover.internal.software.JvmOption;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.software.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes of one environment, such as production, start an application with.
 *
 * @param origin where clients reach them, which chooses their policy entries
 * @param jdk a copy of their JDK, if it comes with the release and not with the host
 * @param files more files and folders that they measure
 */
public record Environment(
        String name,
        @Nullable WebOrigin origin,
        NodeEnvironment node,
        @Nullable Path jdk,
        List<Path> files) {
    private static final NodeEnvironment NOTHING =
            new NodeEnvironment(Map.of(), Map.of(), List.of(), List.of(), Map.of(), Map.of());

    /** Nodes that run the archive as it is. */
    static final Environment EMPTY = new Environment("default", null, NOTHING, null, List.of());

    /** The options that a JVM measures, with those of their files that this machine has. */
    public static List<NamedDigest> ofOptions(List<String> options, Values values) throws IOException {
        List<NamedDigest> measured = new ArrayList<>();
        for (JvmOption option : JvmOption.among(options)) {
            measured.add(option.measure(values));
            measured.addAll(NamedDigest.ofFiles(
                    option.files().stream().filter(Files::exists).toList()));
        }
        return measured;
    }

    /** What such a node measures besides the build. */
    List<NamedDigest> measure(Build build, Values values) throws IOException {
        try {
            List<NamedDigest> measured = ofOptions(node.jvmOptions(), values);
            measured.addAll(ofOptions(JvmOption.variables(node.variables()), values));
            measured.addAll(NamedDigest.ofFiles(files));
            if (jdk != null) {
                measured.addAll(Jdk.at(jdk));
            }
            if (build.hasStarter()) {
                measured.addAll(values.ofApplication(node.values(build.archive())));
            } else if (!node.folders().isEmpty()
                    || !node.variables().isEmpty()
                    || !node.arguments().isEmpty()) {
                throw new IOException(
                        build.archive() + " lacks sporf-spring-boot-starter, so its nodes would measure no"
                                + " folders, variables or arguments");
            }
            return measured;
        } catch (IOException e) {
            throw new IOException("the environment " + name + ": " + Exit.describe(e), e);
        }
    }
}
