package dev.sporf;

import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiPredicate;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;

/** A public key. Two are equal if their encodings are. Immutable. */
public final class VerifyingKey {
    private static final String INVALID = "not a valid public key";

    private final String algorithm;
    private final byte[] der;
    private final KeyId id;
    private final BiPredicate<byte[], byte[]> check;

    private VerifyingKey(String algorithm, byte[] der, BiPredicate<byte[], byte[]> check) {
        this.algorithm = algorithm;
        this.der = der;
        this.id = KeyId.ofPublicKey(der);
        this.check = check;
    }

    /**
     * Reads a PEM {@code PUBLIC KEY} file, as {@code openssl pkey -pubout} writes it.
     *
     * @throws IOException if the file cannot be read or holds no usable key
     */
    public static VerifyingKey fromPem(Path file) throws IOException {
        return Pem.read(file, VerifyingKey::parsePem);
    }

    /**
     * Reads the text of a PEM {@code PUBLIC KEY} block.
     *
     * @throws IllegalArgumentException if it holds no usable key
     */
    public static VerifyingKey parsePem(String text) {
        return fromDer(Pem.decode(text, "PUBLIC KEY"));
    }

    /**
     * Reads a SubjectPublicKeyInfo, as {@link java.security.PublicKey#getEncoded} gives it.
     *
     * @throws IllegalArgumentException if it holds no usable key
     */
    public static VerifyingKey fromDer(byte[] subjectPublicKeyInfo) {
        SubjectPublicKeyInfo info;
        try {
            info = SubjectPublicKeyInfo.getInstance(subjectPublicKeyInfo);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(INVALID, e);
        }
        return of(info);
    }

    static VerifyingKey of(SubjectPublicKeyInfo info) {
        if (!info.getAlgorithm().equals(Ed25519Key.ALGORITHM)) {
            throw unsupported(info.getAlgorithm());
        }
        try {
            return new VerifyingKey(
                    "Ed25519",
                    info.getEncoded(ASN1Encoding.DER),
                    Ed25519Key.check(info.getPublicKeyData().getOctets()));
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException(INVALID, e);
        }
    }

    static IllegalArgumentException unsupported(AlgorithmIdentifier algorithm) {
        return new IllegalArgumentException("unsupported key algorithm " + algorithm.getAlgorithm() + "; use Ed25519");
    }

    /** Returns the id by which signatures name this key. */
    public KeyId id() {
        return id;
    }

    /** Returns the algorithm's name, such as {@code Ed25519}. */
    public String algorithm() {
        return algorithm;
    }

    /** Returns the DER SubjectPublicKeyInfo. */
    public byte[] toDer() {
        return der.clone();
    }

    /** Returns a PEM {@code PUBLIC KEY} block. */
    public String toPem() {
        return Pem.encode("PUBLIC KEY", der);
    }

    /** One public-key operation. Fails closed: a primitive that throws on odd input has not accepted it. */
    boolean accepts(byte[] data, byte[] signature) {
        try {
            return check.test(data, signature);
        } catch (RuntimeException e) {
            return false;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof VerifyingKey key && Arrays.equals(der, key.der);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return algorithm + " " + id;
    }
}
