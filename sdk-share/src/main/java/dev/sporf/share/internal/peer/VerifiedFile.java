package dev.sporf.share.internal.peer;

import dev.sporf.share.internal.disk.Stamp;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A provider's stored form. Whatever takes its place may be for other eyes, and is never read. Immutable. */
record VerifiedFile(Path path, Stamp stamp) {
    /** Hashes the file, and accepts it only if it is the manifest's stored form. */
    static VerifiedFile of(Path path, Manifest manifest) throws IOException {
        if (!Files.isRegularFile(path)) {
            throw new IOException(path + ": is not a regular file");
        }
        VerifiedFile file = new VerifiedFile(path, Stamp.of(path));
        try (SeekableByteChannel stored = Files.newByteChannel(path)) {
            if (stored.size() != manifest.storedSize()
                    || !Arrays.equals(BlockHashes.of(manifest, stored).root(), manifest.root())
                    || !file.isUnchanged()) {
                String form = manifest.encrypted() ? "the encrypted form of " : "";
                throw Failure.Code.WRONG_OBJECT.because(
                        path + ": is not " + form + manifest.name() + " as the origin signs it");
            }
        }
        return file;
    }

    /** The check comes after the opening, so it covers the file that was opened. */
    SeekableByteChannel open() throws IOException {
        SeekableByteChannel stored = Files.newByteChannel(path);
        if (!isUnchanged()) {
            stored.close();
            throw Failure.Code.NOT_FOUND.because("no such object");
        }
        return stored;
    }

    boolean isUnchanged() {
        try {
            return Stamp.of(path).equals(stamp);
        } catch (IOException e) {
            return false;
        }
    }
}
