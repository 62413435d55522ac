package dev.sporf.prover.internal.software;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;

/**
 * Notices Java agents that were attached to the running JVM, which appends their jars to the system class loader. By then
 * an agent has run, and a hostile one can hide, so this is no substitute for {@code -XX:+DisableAttachMechanism}. Not
 * thread-safe.
 */
public final class AttachedAgents {
    private final Set<Path> launched = new HashSet<>();
    private final Set<String> seen = new HashSet<>();
    private final List<NamedDigest> found = new ArrayList<>();

    AttachedAgents(Collection<Path> launchFiles) throws IOException {
        for (Path file : launchFiles) {
            launched.add(file);
            if (Files.exists(file)) {
                launched.add(file.toRealPath());
            }
        }
    }

    /** All so far. Each counts as its {@code -javaagent} option would, but for arguments, which cannot be known. */
    public List<NamedDigest> measure() throws IOException {
        for (URL manifest : Collections.list(ClassLoader.getSystemClassLoader().getResources(JarFile.MANIFEST_NAME))) {
            String url = manifest.toString();
            if (url.startsWith("jar:") && seen.add(url)) {
                ApplicationFiles.localFile(url)
                        .filter(jar -> !launched.contains(jar))
                        .ifPresent(this::add);
            }
        }
        return List.copyOf(found);
    }

    private void add(Path jar) {
        try {
            // An agent from the command line may append jars of its own, which it answers for.
            if (ApplicationFiles.manifest(jar).getValue("Agent-Class") != null) {
                found.add(JvmOption.agent("-javaagent", jar.toString()));
            }
        } catch (IOException gone) {
            String name = "jvm:attached:" + jar;
            found.add(new NamedDigest(name, Values.plain(name, "")));
        }
    }
}
