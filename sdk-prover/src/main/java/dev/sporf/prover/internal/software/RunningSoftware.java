package dev.sporf.prover.internal.software;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that decides what a server in this JVM does: the JVM's options, the application's files and values, and the JDK. */
public final class RunningSoftware {
    private final List<JvmOption> options = JvmOption.ofThisJvm();
    private final Set<Path> launchFiles = new LinkedHashSet<>(ApplicationFiles.ofJvm());
    private final ClassLoader loader;
    private final Collection<Path> moreFiles;
    private final Map<String, String> ownValues;
    private final AttachedAgents attached;

    public RunningSoftware(ClassLoader loader, Collection<Path> moreFiles, Map<String, String> ownValues)
            throws IOException {
        this.loader = loader;
        this.moreFiles = moreFiles;
        this.ownValues = ownValues;
        options.forEach(option -> launchFiles.addAll(option.files()));
        this.attached = new AttachedAgents(launchFiles);
    }

    /**
     * Options come first, since a verifier names only the first entry that it does not approve.
     *
     * @param developing lets loose classes change under the JVM, as they do before an IDE restarts an application in it
     * @throws IOException also if a file that the JVM was started with has changed since
     */
    public List<NamedDigest> measure(Values values, boolean developing) throws IOException {
        List<NamedDigest> measured = new ArrayList<>();
        for (JvmOption option : options) {
            measured.add(option.measure(values));
        }
        measured.addAll(attached.measure());
        measured.addAll(values.ofApplication(ownValues));

        Set<Path> code = new LinkedHashSet<>(ApplicationFiles.of(loader));
        code.addAll(launchFiles);
        Set<Path> files = new LinkedHashSet<>(existing(code));
        files.addAll(moreFiles);
        measured.addAll(NamedDigest.ofFiles(files));
        measured.addAll(ReplacedFiles.stillOpen(code));
        // A folder on the class path may be the working one, with logs in it.
        ReplacedFiles.refuseChanged(NamedDigest.filesBelow(existing(launchFiles)).stream()
                .filter(file -> launchFiles.contains(file)
                        || file.toString().endsWith(".jar")
                        || (!developing && file.toString().endsWith(".class")))
                .toList());

        measured.addAll(Jdk.running());
        return measured;
    }

    public AttachedAgents attachedAgents() {
        return attached;
    }

    private static List<Path> existing(Collection<Path> paths) {
        return paths.stream().filter(Files::exists).toList();
    }
}
