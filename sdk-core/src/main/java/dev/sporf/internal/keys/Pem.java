package dev.sporf.internal.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.Set;
import java.util.function.Function;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Key files as OpenSSL writes them. No error quotes a file's content, which may be secret. */
public final class Pem {
    private static final int MAX_FILE_BYTES = 64 * 1024;

    private Pem() {}

    /** Reads a key file with {@code parser}, whose IllegalArgumentException gains the file's name. */
    public static <T> T read(Path file, Function<String, T> parser) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + ": is a directory");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IOException(file + ": a key file is at most " + MAX_FILE_BYTES + " bytes");
            }
            return parser.apply(new String(bytes, UTF_8));
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    /** Returns the content of the one block in {@code text}, which must have the given label. */
    public static byte[] decode(String text, String label) {
        String clean = text.replace("\uFEFF", "").lines().map(String::strip).collect(joining("\n"));
        try (PemReader reader = new PemReader(new StringReader(clean))) {
            PemObject block = reader.readPemObject();
            if (block == null) {
                throw new IllegalArgumentException("expected PEM text with a " + label + " block, found none");
            }
            if (!block.getType().equals(label)) {
                throw new IllegalArgumentException("expected a " + label + " block, found " + block.getType());
            }
            if (reader.readPemObject() != null) {
                throw new IllegalArgumentException("expected one PEM block, found several");
            }
            return block.getContent();
        } catch (IOException | DecoderException e) {
            throw new IllegalArgumentException("the PEM block is truncated or damaged", e);
        }
    }

    /** Returns one block, with lines of 64 characters. */
    public static String encode(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    /** Creates a file that has mode 600 from its first moment. It never replaces a file or follows a link. */
    public static void writeSecret(Path file, String pem) throws IOException {
        FileAttribute<?>[] mode =
                file.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                        }
                        : new FileAttribute<?>[0];
        try (FileChannel out = FileChannel.open(file, Set.of(CREATE_NEW, WRITE), mode)) {
            ByteBuffer bytes = ByteBuffer.wrap(pem.getBytes(US_ASCII));
            while (bytes.hasRemaining()) {
                out.write(bytes);
            }
            out.force(true);
        }
    }
}
