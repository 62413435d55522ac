package dev.sporf.internal.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Deletes files when it is closed, or when a signal stops the JVM before that. */
final class ExitCleanup implements Closeable {
    private final List<Path> paths;
    private final Thread hook = new Thread(this::handOver);

    /** A folder comes before its content. */
    ExitCleanup(Path... paths) {
        this.paths = List.of(paths);
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            handOver();
        }
    }

    /**
     * The JDK deletes such files after all hooks, so a hook of the application's can still finish its draft. It never
     * forgets one, so only those that are open at the exit are handed to it.
     */
    private void handOver() {
        paths.forEach(path -> path.toFile().deleteOnExit());
    }

    @Override
    public void close() throws IOException {
        try {
            for (int i = paths.size() - 1; i >= 0; i--) {
                Files.deleteIfExists(paths.get(i));
            }
        } finally {
            cancel();
        }
    }

    /** Leaves the files alone. */
    void cancel() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException ignored) {
            // The JVM is exiting.
        }
    }
}
