package dev.sporf.prover.internal.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when it was hashed.
 *
 * @param urlPath encoded as browsers send it
 */
public record StaticFile(Path file, Version version, String urlPath, byte[] sha256) {
    /** What the file system says of a file's content without its being read. */
    record Version(long size, FileTime modified, @Nullable Object inode) {
        static Version of(BasicFileAttributes attributes) {
            return new Version(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
        }
    }

    public boolean hasDigest(byte[] digest) {
        return Arrays.equals(sha256, digest);
    }

    boolean looksUnchanged() {
        try {
            return version.equals(
                    Version.of(Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)));
        } catch (IOException e) {
            return false;
        }
    }
}
