package dev.sporf.internal.files;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;

/** Reads a file up to a limit, and replaces one so that no reader sees half of it. */
public final class WholeFiles {
    private WholeFiles() {}

    public static byte[] read(Path file, int maxMebibytes) throws IOException {
        return read(file, maxMebibytes << 20, "larger than " + maxMebibytes + " MiB");
    }

    /** Reads no more of a file than it takes to refuse it. {@code tooLarge} follows the file's name in that error. */
    public static byte[] read(Path file, int limit, String tooLarge) throws IOException {
        try (InputStream in = open(file)) {
            // A pipe has no size, so the read is limited too.
            byte[] bytes = Files.size(file) > limit ? null : in.readNBytes(limit + 1);
            if (bytes == null || bytes.length > limit) {
                throw new FileSystemException(file.toString(), null, tooLarge);
            }
            return bytes;
        }
    }

    public static void replace(Path file, byte[] bytes) throws IOException {
        Path draft = draftOf(file);
        try {
            Files.write(draft, bytes, CREATE_NEW, SYNC);
            Files.move(draft, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** An unused name beside the file, from which an atomic move can replace it. */
    public static Path draftOf(Path file) throws IOException {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || !Files.isDirectory(folder)) {
            throw new NoSuchFileException(String.valueOf(folder));
        }
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        return folder.resolve(".sporf-" + UUID.randomUUID() + ".part");
    }

    /** As {@link Files#newInputStream}, but the error for a folder names it. */
    public static InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new FileSystemException(file.toString(), null, "is a directory");
        }
        return Files.newInputStream(file);
    }
}
