package dev.sporf.share.internal.origin;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import dev.sporf.share.internal.disk.Stamp;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Names;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The files that an origin may read: one, or those below a folder. No name leads anywhere else. Thread-safe. */
public final class SharedFolder {
    private final Path root;

    /** Where the only object is, and its name, if one file is shared. */
    private final @Nullable Path single;

    private final String singleName;

    /** Symbolic links in {@code shared} itself are followed, once: the operator named it. */
    public SharedFolder(Path shared) throws IOException {
        Path real = shared.toRealPath();
        singleName = String.valueOf(shared.getFileName());
        if (Files.isDirectory(real)) {
            root = real;
            single = null;
            return;
        }
        if (!Files.isRegularFile(real)) {
            throw new IOException(shared + ": is neither a file nor a folder");
        }
        Optional<String> problem = Names.problem(singleName);
        if (problem.isPresent()) {
            throw new IOException(shared + ": cannot be shared, since " + problem.get());
        }
        root = Objects.requireNonNull(real.getParent());
        single = real;
    }

    /** Whether an existing file or folder is within what is shared. */
    public boolean contains(Path path) throws IOException {
        return path.toRealPath().startsWith(single == null ? root : single);
    }

    /** Throws unless the name has the right form. This does not touch the disk. */
    static void checkName(String name) throws Failure {
        Optional<String> problem = Names.problem(name);
        if (problem.isPresent()) {
            throw Failure.Code.NOT_FOUND.because("no such object: " + problem.get());
        }
    }

    Stamp stamp(String name) throws IOException {
        try {
            Path file = locate(name);
            // As text, this also tells other spellings apart, which would evade a rule that goes by name.
            if (!file.toRealPath().toString().equals(file.toString())) {
                throw missing();
            }
            if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                throw missing();
            }
            return Stamp.of(file, NOFOLLOW_LINKS);
        } catch (FileSystemException | InvalidPathException e) {
            throw missing();
        }
    }

    /**
     * Opens a file that {@link #stamp} has found. A folder on its path may have become a link since, so
     * each step is opened from the one before, where the system can.
     */
    SeekableByteChannel open(String name) throws IOException {
        Path file = locate(name);
        try (DirectoryStream<Path> top = Files.newDirectoryStream(root)) {
            return top instanceof SecureDirectoryStream<Path> secure
                    ? open(secure, root.relativize(file))
                    : Files.newByteChannel(file, READ, NOFOLLOW_LINKS);
        }
    }

    private static SeekableByteChannel open(SecureDirectoryStream<Path> folder, Path below) throws IOException {
        if (below.getNameCount() == 1) {
            return folder.newByteChannel(below, Set.of(READ, NOFOLLOW_LINKS));
        }
        try (SecureDirectoryStream<Path> next = folder.newDirectoryStream(below.getName(0), NOFOLLOW_LINKS)) {
            return open(next, below.subpath(1, below.getNameCount()));
        }
    }

    private Path locate(String name) throws Failure {
        checkName(name);
        if (single == null) {
            return root.resolve(name);
        }
        if (!name.equals(singleName)) {
            throw missing();
        }
        return single;
    }

    private static Failure missing() {
        return Failure.Code.NOT_FOUND.because("no such object");
    }
}
