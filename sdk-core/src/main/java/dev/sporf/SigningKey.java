package dev.sporf;

import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * A private key, wherever it is kept. Implement this for a key in an HSM or a remote service.
 * Implementations must be thread-safe, since queues may share a key.
 */
public interface SigningKey {
    /** Returns a new Ed25519 key that exists only in memory. */
    static SigningKey generate() {
        return Ed25519Key.random();
    }

    /**
     * Returns a new Ed25519 key, having saved it as PEM in a new file with mode 600.
     *
     * @throws java.nio.file.FileAlreadyExistsException if the file exists; it is left untouched
     */
    static SigningKey generate(Path file) throws IOException {
        Ed25519Key key = Ed25519Key.random();
        Pem.writeSecret(file, key.toPem());
        return key;
    }

    /**
     * Reads a PEM {@code PRIVATE KEY} file, as {@code openssl genpkey} writes it.
     *
     * @throws IOException if the file cannot be read or holds no usable key
     */
    static SigningKey fromPem(Path file) throws IOException {
        return Pem.read(file, text -> Ed25519Key.fromPkcs8(Pem.decode(text, "PRIVATE KEY")));
    }

    /** Returns the public half, the same one each time. */
    VerifyingKey verifyingKey();

    /**
     * Signs {@code data} as it is, now or later. A queue calls this once for each batch, and fails
     * the batch if this throws or the future fails. To sign a message, use a {@link SignQueue}.
     */
    CompletableFuture<byte[]> sign(byte[] data);

    /** Returns how many unanswered calls of {@link #sign} one queue may have at a time. */
    default int concurrency() {
        return 1;
    }
}
