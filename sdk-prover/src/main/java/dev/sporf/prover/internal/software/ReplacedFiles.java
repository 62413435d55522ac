package dev.sporf.prover.internal.software;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A JVM goes on running the file that it opened, whatever has taken its name since. So a digest of what has the name
 * today says nothing until these two checks are made.
 */
final class ReplacedFiles {
    private static final System.Logger LOG = System.getLogger(ReplacedFiles.class.getName());
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    private ReplacedFiles() {}

    /**
     * For files that were there before the JVM. It goes by the inode's change time, which a rename sets and no program
     * can set back. Call it after hashing them, so that no change slips in between.
     */
    static void refuseChanged(Collection<Path> files) throws IOException {
        if (!FileSystems.getDefault().supportedFileAttributeViews().contains("unix")) {
            return; // Windows lets nobody replace a file that is open.
        }
        RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
        long uptime = jvm.getUptime();
        long now = System.currentTimeMillis();
        long began = Math.min(jvm.getStartTime(), now - uptime); // They differ if the clock was set meanwhile.
        Set<Path> seen = new HashSet<>();
        for (Path file : files) {
            for (Path step : withLinks(file, seen)) {
                long changed = ((FileTime) Files.getAttribute(step, "unix:ctime", NOFOLLOW_LINKS)).toMillis();
                // A time in the future is another clock's, and no restart would get past it.
                if (changed > began && changed <= System.currentTimeMillis()) {
                    throw new IOException(step + " changed after this JVM began, so the JVM may be running other"
                            + " code than would be measured. Start it again");
                }
            }
        }
    }

    /** The file, and each link on the way to it that is not yet {@code seen}. */
    private static List<Path> withLinks(Path file, Set<Path> seen) throws IOException {
        List<Path> steps = new ArrayList<>();
        for (Path step = file; step != null && seen.add(step); step = step.getParent()) {
            if (Files.isSymbolicLink(step)) {
                steps.add(step);
                steps.addAll(withLinks(step.resolveSibling(Files.readSymbolicLink(step)), seen));
            } else if (step.equals(file) && Files.isRegularFile(step)) {
                steps.add(step);
            }
        }
        return steps;
    }

    /**
     * Measures what the JVM has open under the name of one of the archives, if it is none of them. That finds a jar that
     * was deleted, or moved away with its folder, or replaced in an application that a container deployed after its own
     * start. Only Linux can tell.
     */
    static List<NamedDigest> stillOpen(Collection<Path> archives) throws IOException {
        if (!Files.isDirectory(DESCRIPTORS)) {
            return List.of();
        }
        Set<String> names = archives.stream().map(ReplacedFiles::name).collect(toSet());
        Set<Object> known = new HashSet<>();
        for (Path archive : archives) {
            if (Files.exists(archive)) {
                known.add(
                        Files.readAttributes(archive, BasicFileAttributes.class).fileKey());
            }
        }
        List<NamedDigest> others = new ArrayList<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(DESCRIPTORS)) {
            for (Path descriptor : descriptors) {
                try {
                    Path target = Files.readSymbolicLink(descriptor);
                    if (names.contains(name(target).replaceFirst(" \\(deleted\\)$", ""))) {
                        BasicFileAttributes open = Files.readAttributes(descriptor, BasicFileAttributes.class);
                        if (open.isRegularFile() && known.add(open.fileKey())) {
                            NamedDigest other = new NamedDigest(target.toString(), NamedDigest.sha256(descriptor));
                            if (Files.readSymbolicLink(descriptor).equals(target)) {
                                others.add(other);
                            }
                        }
                    }
                } catch (IOException e) {
                    LOG.log(Level.DEBUG, "{0} was closed meanwhile: {1}", descriptor, e);
                }
            }
        }
        return others;
    }

    private static String name(Path file) {
        return String.valueOf(file.getFileName());
    }
}
