package dev.sporf.prover.internal.attester;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sporf.prover.internal.tpm.Deadline;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;

/** A file that one thread on the whole host works on at a time. The lock ends with its process, however that ends. */
final class LockedFile {
    interface Work {
        void run(FileChannel file) throws IOException;
    }

    private LockedFile() {}

    static void use(Path file, Duration patience, Work work) throws IOException {
        try {
            Path folder = Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
            Path path = folder.toRealPath().resolve(file.getFileName());
            // A file lock belongs to the process, and closing any of its channels to the file drops it. So threads take
            // turns too, on an interned string: the one monitor that web applications with their own classes share.
            synchronized (("sporf:" + path).intern()) {
                createForGroup(path);
                try (FileChannel channel = FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS)) {
                    Deadline deadline = new Deadline(patience);
                    while (channel.tryLock() == null) {
                        if (!deadline.pause()) {
                            throw new IOException(
                                    "another process has held " + path + " for " + patience.toMillis() + " ms");
                        }
                    }
                    work.run(channel);
                }
            }
        } catch (FileSystemException e) {
            throw new IOException(
                    "cannot write the application log; log-dir must be a folder that this user may write: " + e, e);
        }
    }

    private static void createForGroup(Path path) throws IOException {
        try {
            Files.setPosixFilePermissions(Files.createFile(path), PosixFilePermissions.fromString("rw-rw----"));
        } catch (FileAlreadyExistsException ignored) {
            // The usual case.
        }
    }
}
