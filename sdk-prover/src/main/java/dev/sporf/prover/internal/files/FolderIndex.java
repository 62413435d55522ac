package dev.sporf.prover.internal.files;

import dev.sporf.attest.internal.wire.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The hashed files of one folder. It leaves out what a server should never be said to have served as it lies: hidden
 * names, WEB-INF and META-INF, files of no known type (a JSP's source, say), and links, whose targets it does not watch.
 * Whatever is left out still gets an ordinary proof. Not thread-safe.
 */
final class FolderIndex {
    static final int MAX_FILES = 1_000_000;

    /** Is told of each directory before its files are read, so that no later change is missed. */
    interface Watcher {
        void watch(Path directory) throws IOException;
    }

    private final Folder folder;
    private final Function<String, @Nullable String> contentTypes;

    /** By path below the root, with "/" between names, so that a directory's files are one range. */
    private final NavigableMap<String, StaticFile> files = new TreeMap<>();

    FolderIndex(Folder folder, Function<String, @Nullable String> contentTypes) {
        this.folder = folder;
        this.contentTypes = contentTypes;
    }

    Path directory() {
        return folder.directory();
    }

    Collection<StaticFile> files() {
        return files.values();
    }

    void clear() {
        files.clear();
    }

    /** Reads {@code changed}, a file or a directory at or below {@code root}, again. It may be gone. */
    void refresh(Path root, Path changed, Watcher watcher) throws IOException {
        String name = nameOf(root, changed);
        // The named file is hashed anew: a write may leave its size and its time as they were.
        files.remove(name);
        Map<String, StaticFile> below = name.isEmpty() ? files : files.subMap(name + '/', name + (char) ('/' + 1));
        Map<String, StaticFile> before = new HashMap<>(below);
        below.clear();
        Files.walkFileTree(changed, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes unused) throws IOException {
                if (!directory.equals(root) && isPrivate(directory)) {
                    return FileVisitResult.SKIP_SUBTREE;
                }
                watcher.watch(directory);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (Thread.currentThread().isInterrupted()) {
                    return FileVisitResult.TERMINATE;
                }
                if (attributes.isRegularFile() && !isPrivate(file)) {
                    String below = nameOf(root, file);
                    add(below, file, StaticFile.Version.of(attributes), before.get(below));
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException goneOrUnreadable) {
                return FileVisitResult.CONTINUE;
            }
        });
    }

    private void add(String name, Path file, StaticFile.Version version, @Nullable StaticFile known)
            throws IOException {
        if (files.size() == MAX_FILES) {
            throw new IOException(folder.directory() + " holds more than 1,000,000 files");
        }
        StaticFile hashed =
                known != null && known.file().equals(file) && known.version().equals(version)
                        ? known
                        : hash(name, file, version);
        if (hashed != null) {
            files.put(name, hashed);
        }
    }

    /** Null for a file that is being written, so that no half of one is ever attested. Its next event brings it back. */
    private @Nullable StaticFile hash(String name, Path file, StaticFile.Version version) {
        if (contentTypes.apply(file.getFileName().toString()) == null) {
            return null;
        }
        MessageDigest digest = Bytes.digest("SHA-256");
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            String urlPath = new URI(null, null, folder.urlPath() + name, null).toASCIIString();
            StaticFile hashed = new StaticFile(file, version, urlPath, digest.digest());
            return hashed.looksUnchanged() ? hashed : null;
        } catch (IOException | URISyntaxException goneOrUnreadable) {
            return null;
        }
    }

    private static String nameOf(Path root, Path path) {
        return root.relativize(path).toString().replace(root.getFileSystem().getSeparator(), "/");
    }

    private static boolean isPrivate(Path path) {
        String name = path.getFileName().toString().toUpperCase(Locale.ROOT);
        return name.startsWith(".") || name.equals("WEB-INF") || name.equals("META-INF");
    }
}
