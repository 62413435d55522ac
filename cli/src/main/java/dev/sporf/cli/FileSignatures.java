package dev.sporf.cli;

import java.nio.file.Path;

/** What {@code sign} and {@code verify} agree on. */
final class FileSignatures {
    /** Reserved, so that no application's messages can pass for signed files. */
    static final String CONTEXT = "sporf/file";

    private FileSignatures() {}

    static Path of(Path file) {
        return Path.of(file + ".sporf");
    }
}
