package dev.sporf.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that a user names, with errors that name them too. */
final class InputFiles {
    private InputFiles() {}

    static InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + ": is a directory");
        }
        return Files.newInputStream(file);
    }

    /** Reads a whole file, or refuses it as soon as it passes {@code maxBytes}. */
    static byte[] read(Path file, int maxBytes) throws IOException {
        try (InputStream in = open(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new IOException(file + ": longer than " + maxBytes + " bytes");
            }
            return bytes;
        }
    }
}
