package dev.sporf.attest.internal.machine;

import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** The node certificate is read at each request for it, so that it can be issued and renewed without a restart. */
final class CertificateFile {
    private static final System.Logger LOG = System.getLogger(CertificateFile.class.getName());
    private static final int MAX_BYTES = 64 * 1024;

    private CertificateFile() {}

    static Optional<byte[]> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException("larger than 64 KiB");
            }
            return Optional.of(bytes);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Cannot read the node certificate {0}: {1}", file, e);
            return Optional.empty();
        }
    }
}
