package dev.sporf;

import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 key in memory, on BouncyCastle's lightweight API, which is many times faster than JDK 17's. */
final class Ed25519Key implements SigningKey {
    static final AlgorithmIdentifier ALGORITHM = new AlgorithmIdentifier(new ASN1ObjectIdentifier("1.3.101.112"));

    private final Ed25519PrivateKeyParameters secret;
    private final VerifyingKey verifyingKey;

    private Ed25519Key(Ed25519PrivateKeyParameters secret) {
        this.secret = secret;
        verifyingKey = VerifyingKey.of(
                new SubjectPublicKeyInfo(ALGORITHM, secret.generatePublicKey().getEncoded()));
    }

    static Ed25519Key random() {
        return new Ed25519Key(new Ed25519PrivateKeyParameters(new SecureRandom()));
    }

    static Ed25519Key fromPkcs8(byte[] der) {
        AlgorithmIdentifier algorithm;
        try {
            PrivateKeyInfo info = PrivateKeyInfo.getInstance(der);
            algorithm = info.getPrivateKeyAlgorithm();
            if (algorithm.equals(ALGORITHM)) {
                byte[] seed =
                        ASN1OctetString.getInstance(info.parsePrivateKey()).getOctets();
                return new Ed25519Key(new Ed25519PrivateKeyParameters(seed));
            }
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException("not a valid PKCS #8 private key", e);
        }
        throw VerifyingKey.unsupported(algorithm);
    }

    /** Returns the check of (data, signature) for a raw public key, whose point is decoded only once. */
    static BiPredicate<byte[], byte[]> check(byte[] publicKey) {
        Ed25519PublicKeyParameters key = new Ed25519PublicKeyParameters(publicKey);
        return (data, signature) -> signature.length == Ed25519.SIGNATURE_SIZE
                && key.verify(Ed25519.Algorithm.Ed25519, null, data, 0, data.length, signature, 0);
    }

    /** PKCS #8 version 1, without the public key: the form that OpenSSL reads. */
    String toPem() throws IOException {
        PrivateKeyInfo info = new PrivateKeyInfo(ALGORITHM, new DEROctetString(secret.getEncoded()));
        return Pem.encode("PRIVATE KEY", info.getEncoded());
    }

    @Override
    public VerifyingKey verifyingKey() {
        return verifyingKey;
    }

    @Override
    public CompletableFuture<byte[]> sign(byte[] data) {
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        secret.sign(Ed25519.Algorithm.Ed25519, null, data, 0, data.length, signature, 0);
        return CompletableFuture.completedFuture(signature);
    }

    @Override
    public String toString() {
        return "SigningKey[" + verifyingKey + "]";
    }
}
