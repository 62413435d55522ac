package dev.sporf.prover.internal.files;

import java.nio.file.Path;

/**
 * A folder of static files.
 *
 * @param urlPath where clients find the folder, not encoded, with a "/" at both ends
 */
public record Folder(String urlPath, Path directory) {}
