package dev.sporf.prover.internal.policy;

import dev.sporf.attest.internal.policy.NodeCertificate;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** The node certificate is read at each request for it, so that it can be issued and renewed without a restart. */
public final class CertificateFile {
    private static final System.Logger LOG = System.getLogger(CertificateFile.class.getName());

    private CertificateFile() {}

    public static Optional<byte[]> read(Path file) {
        try {
            return Optional.of(WholeFiles.read(
                    file, NodeCertificate.MAX_BYTES, "larger than " + (NodeCertificate.MAX_BYTES >> 10) + " KiB"));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Cannot read the node certificate {0}: {1}", file, e);
            return Optional.empty();
        }
    }
}
