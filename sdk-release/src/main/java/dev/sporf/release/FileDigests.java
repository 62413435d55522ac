package dev.sporf.release;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Hashes files as a server will measure them. */
public final class FileDigests {
    private static final long MAX_UNPACKED_BYTES = 4L << 30;

    private final List<NamedDigest> found = new ArrayList<>();
    private final byte[] buffer = new byte[64 << 10];

    private FileDigests() {}

    /** Every file below the folder. Links are followed, as the server's own measurement follows them. */
    public static List<NamedDigest> ofTree(Path root) throws IOException {
        FileDigests digests = new FileDigests();
        for (Path file : walk(root)) {
            digests.addFile(file);
        }
        return digests.found;
    }

    /** The jars and WARs below the folder, and what a container or Spring Boot may unpack from them. */
    public static List<NamedDigest> ofBuild(Path root) throws IOException {
        FileDigests digests = new FileDigests();
        for (Path file : walk(root)) {
            String name = file.toString().toLowerCase(Locale.ROOT);
            if (name.endsWith(".jar") || name.endsWith(".war")) {
                digests.addFile(file);
                digests.addEntries(file, name.endsWith(".war"));
            }
        }
        return digests.found;
    }

    private static List<Path> walk(Path root) throws IOException {
        try (Stream<Path> tree = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
            return tree.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private void addFile(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            add(in, file.toString(), Long.MAX_VALUE);
        }
    }

    /** Spring Boot's launcher runs from a folder with all of its jar's files, the manifest and the loader among them. */
    private void addEntries(Path archive, boolean isWar) throws IOException {
        long room = MAX_UNPACKED_BYTES;
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            boolean all =
                    isWar || zip.stream().anyMatch(entry -> entry.getName().startsWith("BOOT-INF/"));
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName();
                if (!entry.isDirectory() && (all || name.endsWith(".jar"))) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        room -= add(in, archive + "!/" + name, room);
                    }
                }
            }
        } catch (ZipException e) {
            throw new IOException(archive + ": not a readable archive: " + e.getMessage(), e);
        }
    }

    private long add(InputStream in, String name, long room) throws IOException {
        MessageDigest sha256 = Bytes.digest("SHA-256");
        long length = 0;
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            sha256.update(buffer, 0, count);
            length += count;
            if (length > room) {
                throw new IOException(name + ": the archive unpacks to more than 4 GiB");
            }
        }
        found.add(new NamedDigest(name, Digest.of(sha256.digest())));
        return length;
    }
}
