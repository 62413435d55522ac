package dev.sporf.share.internal.peer;

import dev.sporf.KeyId;
import dev.sporf.internal.files.Draft;
import dev.sporf.internal.files.FileErrors;
import dev.sporf.internal.files.OutputFile;
import dev.sporf.internal.files.WholeFiles;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Signed;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The latest proof of each session, in a file of its own until the origin has it. Thread-safe, for different sessions. */
final class SavedProofs {
    private static final System.Logger LOG = System.getLogger(SavedProofs.class.getName());
    private static final HexFormat HEX = HexFormat.of();

    private final Path folder;
    private final Manifest manifest;
    private final String prefix;

    /** Objects and providers may share a folder. */
    SavedProofs(Path folder, Manifest manifest, KeyId provider) {
        this.folder = folder;
        this.manifest = manifest;
        this.prefix = HEX.formatHex(manifest.id()) + "-" + provider + "-";
    }

    /** Returns what an earlier run did not present. It throws now if no proof could be saved later. */
    List<byte[]> open() throws IOException {
        List<byte[]> proofs = new ArrayList<>();
        if (!manifest.proved()) {
            return proofs;
        }
        try {
            new Draft(OutputFile.of(Files.createDirectories(folder).resolve(prefix))).close();
        } catch (IOException e) {
            throw new IOException(
                    FileErrors.describe(FileErrors.about(folder, e)) + "; give the provider a state folder", e);
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, prefix + "*.proof")) {
            for (Path file : files) {
                byte[] proof = WholeFiles.read(file, 1);
                try {
                    if (fileOf(proof).equals(file)) {
                        proofs.add(proof);
                    }
                } catch (Failure e) {
                    LOG.log(System.Logger.Level.WARNING, file + ": a damaged proof is skipped: " + e.getMessage());
                }
            }
        }
        return proofs;
    }

    /** A recipient waits for this at every block, so it does not wait for the disk. */
    void save(byte[] proof) throws IOException {
        try (Draft draft = new Draft(OutputFile.of(fileOf(proof)).secret())) {
            draft.write(proof).commitUnsynced();
        }
    }

    void delete(byte[] proof) throws IOException {
        Files.deleteIfExists(fileOf(proof));
    }

    private Path fileOf(byte[] proof) throws Failure {
        Ack ack = Ack.parse(Signed.parse("acknowledgment", proof).body(), manifest);
        return folder.resolve(prefix + HEX.formatHex(ack.session()) + ".proof");
    }
}
