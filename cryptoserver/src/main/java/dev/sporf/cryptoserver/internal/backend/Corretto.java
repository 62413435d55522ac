package dev.sporf.cryptoserver.internal.backend;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import dev.sporf.KeyAlgorithm;
import dev.sporf.cryptoserver.internal.wire.Algorithm;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.KeySpec;
import java.security.spec.RSAPrivateKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Optional;

/** The Amazon Corretto Crypto Provider, which calls the native library AWS-LC. Thread-safe. */
public final class Corretto extends Backend {
    private static final int MIN_NATIVE_BITS = 1024;

    private final Provider provider;

    /** Throws if the native library does not load on this platform. */
    public Corretto(String name, int workers) throws IOException {
        super(name, workers);
        Throwable failure = AmazonCorrettoCryptoProvider.INSTANCE.getLoadingError();
        if (failure != null) {
            throw new IOException(
                    "back end " + name + ": the Amazon Corretto Crypto Provider is included for Linux on x86-64"
                            + " only, and does not load here (" + System.getProperty("os.name") + " on "
                            + System.getProperty("os.arch") + "); use the type jdk. Cause: " + failure,
                    failure);
        }
        provider = AmazonCorrettoCryptoProvider.INSTANCE;
    }

    @Override
    boolean imports(KeyAlgorithm keyType) {
        return keyType != KeyAlgorithm.ML_DSA_65;
    }

    @Override
    Optional<Provider> ownProvider() {
        return Optional.of(provider);
    }

    @Override
    PrivateKey importKey(KeyAlgorithm keyType, KeySpec key) throws GeneralSecurityException {
        return keyType == KeyAlgorithm.ED25519 ? ed25519Keys().generatePrivate(key) : super.importKey(keyType, key);
    }

    @Override
    boolean verifies(Algorithm algorithm, PublicKey key, byte[] data, byte[] signature)
            throws GeneralSecurityException {
        PublicKey own = algorithm == Algorithm.ED25519
                ? ed25519Keys().generatePublic(new X509EncodedKeySpec(key.getEncoded()))
                : key;
        return super.verifies(algorithm, own, data, signature);
    }

    /** The provider takes the JDK's Ed25519 keys, not BouncyCastle's, and offers no factory of its own. */
    private static KeyFactory ed25519Keys() throws GeneralSecurityException {
        return KeyFactory.getInstance("Ed25519", "SunEC");
    }

    /** The library exponentiates only as RSA, so what cannot pass for an RSA key is left to BigInteger. */
    @Override
    BigInteger modPow(BigInteger base, BigInteger exponent, BigInteger modulus) throws GeneralSecurityException {
        BigInteger magnitude = exponent.abs();
        if (!modulus.testBit(0)
                || modulus.bitLength() < MIN_NATIVE_BITS
                || magnitude.bitLength() < Long.SIZE
                || magnitude.compareTo(modulus) >= 0) {
            return super.modPow(base, exponent, modulus);
        }
        BigInteger reduced = exponent.signum() < 0 ? base.modInverse(modulus) : base.mod(modulus);
        return rsa(importKey(KeyAlgorithm.RSA_PSS, new RSAPrivateKeySpec(modulus, magnitude)), modulus, reduced);
    }
}
