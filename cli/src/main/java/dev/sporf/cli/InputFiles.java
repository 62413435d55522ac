package dev.sporf.cli;

import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.nio.file.Path;

/** Reads the files that a user names, with errors that name them too. */
final class InputFiles {
    private InputFiles() {}

    /** Reads a whole file, or refuses it as soon as it passes {@code maxBytes}. */
    static byte[] read(Path file, int maxBytes) throws IOException {
        return WholeFiles.read(file, maxBytes, "longer than " + maxBytes + " bytes");
    }
}
