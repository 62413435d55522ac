package dev.sporf.cryptoserver.internal.backend;

import dev.sporf.KeyAlgorithm;
import dev.sporf.cryptoserver.internal.wire.Algorithm;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.KeySpec;
import java.util.Optional;
import javax.crypto.Cipher;
import org.bouncycastle.util.BigIntegers;

/** Something that computes. This one does so in pure Java; subclasses bring other providers. Thread-safe. */
public class Backend {
    /** Checks RSA results, and decides between two back ends that disagree. */
    static final Backend REFERENCE = new Backend("reference", 0);

    final int workers;
    private final String name;

    public Backend(String name, int workers) {
        this.name = name;
        this.workers = workers;
    }

    /** Whether it runs on this machine's processor, and so takes exponentiations and checks. */
    boolean isSoftware() {
        return true;
    }

    /** Whether it takes such keys from outside. */
    boolean imports(KeyAlgorithm keyType) {
        return true;
    }

    /** Returns a key that it holds by itself. */
    Optional<KeyPair> find(String alias) throws GeneralSecurityException {
        return Optional.empty();
    }

    /** The provider that does all its work, in place of Java's several. */
    Optional<Provider> ownProvider() {
        return Optional.empty();
    }

    private Provider provider(KeyAlgorithm keyType) {
        return ownProvider().orElseGet(() -> Algorithm.javaProvider(keyType));
    }

    private Provider cipherProvider() {
        return ownProvider().orElseGet(() -> Security.getProvider("SunJCE"));
    }

    PrivateKey importKey(KeyAlgorithm keyType, KeySpec key) throws GeneralSecurityException {
        return KeyFactory.getInstance(Algorithm.keyName(keyType), provider(keyType))
                .generatePrivate(key);
    }

    byte[] sign(Algorithm algorithm, PrivateKey key, byte[] data) throws GeneralSecurityException {
        Signature signature = algorithm.create(provider(algorithm.keyType));
        signature.initSign(key);
        signature.update(data);
        return signature.sign();
    }

    boolean verifies(Algorithm algorithm, PublicKey key, byte[] data, byte[] signature)
            throws GeneralSecurityException {
        return algorithm.verifies(provider(algorithm.keyType), key, data, signature);
    }

    /** The private operation, for {@code 0 <= input < modulus}. */
    @SuppressWarnings("InsecureCryptoUsage") // Padding is the caller's business.
    BigInteger rsa(PrivateKey key, BigInteger modulus, BigInteger input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("RSA/ECB/NoPadding", cipherProvider());
        cipher.init(Cipher.DECRYPT_MODE, key);
        byte[] block = BigIntegers.asUnsignedByteArray(BigIntegers.getUnsignedByteLength(modulus), input);
        return new BigInteger(1, cipher.doFinal(block));
    }

    /** Gives and throws what {@link BigInteger#modPow} does. */
    BigInteger modPow(BigInteger base, BigInteger exponent, BigInteger modulus) throws GeneralSecurityException {
        return base.modPow(exponent, modulus);
    }

    @Override
    public final String toString() {
        return name;
    }
}
