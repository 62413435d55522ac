package dev.sporf.attest.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** Test files from outside the project, in the folder that the property {@code sporf.vectors} names. */
public final class PublicVectors {
    private PublicVectors() {}

    public static Path path(String name) {
        String folder = System.getProperty("sporf.vectors", "");
        assumeTrue(!folder.isEmpty(), "needs -Dsporf.vectors=FOLDER");
        return Path.of(folder, name);
    }
}
