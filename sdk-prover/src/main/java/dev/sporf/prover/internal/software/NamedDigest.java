package dev.sporf.prover.internal.software;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.tpm.Bank;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A file or a {@linkplain Values value}, as the application's log and a policy have it. Both parts are public. */
public record NamedDigest(String name, Digest digest) {
    /** The files, and all files below the folders. */
    public static List<NamedDigest> ofFiles(Collection<Path> roots) throws IOException {
        List<NamedDigest> measured = new ArrayList<>();
        for (Path file : filesBelow(roots)) {
            measured.add(new NamedDigest(file.toString(), sha256(file)));
        }
        return measured;
    }

    /** Links are followed, as a class loader would follow them. */
    static List<Path> filesBelow(Collection<Path> roots) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path root : roots) {
            try (Stream<Path> tree = Files.walk(root.toAbsolutePath().normalize(), FileVisitOption.FOLLOW_LINKS)) {
                tree.filter(Files::isRegularFile).sorted().forEachOrdered(files::add);
            } catch (IOException | UncheckedIOException e) {
                throw new IOException("cannot measure " + root + ": " + e, e);
            }
        }
        return files;
    }

    public static Digest sha256(Path file) throws IOException {
        MessageDigest digest = Bank.SHA256.newDigest();
        try (InputStream in = Files.newInputStream(file)) {
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException e) {
            throw new IOException("cannot measure " + file + ": " + e, e);
        }
        return Digest.of(digest.digest());
    }
}
