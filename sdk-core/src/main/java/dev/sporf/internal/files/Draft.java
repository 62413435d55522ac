package dev.sporf.internal.files;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * The next content of an {@link OutputFile}, which no reader sees before {@link #commit}. Closing deletes what was not
 * committed, and so does a signal that stops the JVM. Errors name the output, not the draft. Not thread-safe.
 */
public final class Draft implements Closeable {
    private final OutputFile output;
    private final Path path;
    private final ExitCleanup cleanup;

    public Draft(OutputFile output) throws IOException {
        this.output = output;
        path = output.isStream()
                ? temporaryName()
                : output.target().resolveSibling(".sporf-" + UUID.randomUUID() + ".part");
        cleanup = new ExitCleanup(path);
        try {
            output.createDraft(path);
        } catch (IOException e) {
            cleanup.cancel();
            throw output.isStream() ? e : FileErrors.about(output.name(), e);
        }
    }

    /** Room in the temporary folder, for content that only this user may read and that is never committed. */
    public static Draft scratch() throws IOException {
        return new Draft(OutputFile.ofNew(temporaryName()).secret());
    }

    private static Path temporaryName() {
        return Path.of(System.getProperty("java.io.tmpdir"), "sporf-" + UUID.randomUUID());
    }

    public Path path() {
        return path;
    }

    /** Starts the content afresh. */
    public OutputStream open() throws IOException {
        return new FilterOutputStream(Files.newOutputStream(path, WRITE, TRUNCATE_EXISTING)) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                try {
                    out.write(bytes, offset, length);
                } catch (IOException e) {
                    throw FileErrors.about(output.name(), e);
                }
            }
        };
    }

    public Draft write(byte[] content) throws IOException {
        try (OutputStream out = open()) {
            // The JDK copies each write into native memory.
            for (int at = 0; at < content.length; at += 1 << 20) {
                out.write(content, at, Math.min(1 << 20, content.length - at));
            }
        }
        return this;
    }

    /** Puts the content in the output's place, and returns once it is on the disk. */
    public void commit() throws IOException {
        if (output.isStream()) {
            commitUnsynced();
            return;
        }
        try (FileChannel file = FileChannel.open(path, WRITE)) {
            file.force(true);
        } catch (IOException e) {
            throw FileErrors.about(output.name(), e);
        }
        commitUnsynced();
        output.syncFolder();
    }

    /** For many small files, where a wait for each would cost more than the last ones are worth after a power cut. */
    public void commitUnsynced() throws IOException {
        try {
            if (output.isStream()) {
                try (OutputStream out = Files.newOutputStream(output.target(), WRITE, APPEND)) {
                    Files.copy(path, out);
                }
            } else {
                output.install(path);
            }
        } catch (IOException e) {
            throw FileErrors.about(output.name(), e);
        }
    }

    @Override
    public void close() throws IOException {
        cleanup.close();
    }
}
