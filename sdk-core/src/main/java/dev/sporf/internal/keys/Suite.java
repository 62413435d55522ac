package dev.sporf.internal.keys;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.security.Signature;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.Signer;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.util.PrivateKeyFactory;

/**
 * One signature algorithm: the encodings of its keys, and its primitive. Primitives are those of
 * BouncyCastle's lightweight API, whose Ed25519 is many times faster than JDK 17's. Stateless.
 */
public interface Suite {
    /**
     * Returns whether keys with this identifier are meant for this suite.
     *
     * @throws UnusableKeyException if they are of its family, but with parameters that it refuses
     */
    boolean claims(AlgorithmIdentifier identifier);

    /** Returns a new private key, in a form that OpenSSL reads. */
    PrivateKeyInfo generate(SecureRandom random) throws IOException;

    default AsymmetricKeyParameter decodePrivate(PrivateKeyInfo info) throws IOException {
        return PrivateKeyFactory.createKey(info);
    }

    AsymmetricKeyParameter publicHalf(AsymmetricKeyParameter privateKey);

    AsymmetricKeyParameter decodePublic(SubjectPublicKeyInfo info) throws IOException;

    /** Returns the one encoding from which a key's id is computed, whichever it was read from. */
    SubjectPublicKeyInfo encodePublic(AsymmetricKeyParameter publicKey) throws IOException;

    /** Returns the exact length of every signature by this key. */
    int signatureBytes(AsymmetricKeyParameter publicKey);

    /** Returns a new primitive. None is thread-safe. */
    Signer primitive();

    /** Returns the name of the same algorithm in JCA. */
    String jcaName();

    /** Sets the parameters that {@link #jcaName} leaves open. */
    default void configure(Signature jca) throws GeneralSecurityException {}

    /** Converts a signature from the other form in which providers give it, if there is one. */
    default byte[] fromForeignForm(byte[] signature) {
        return signature;
    }
}
