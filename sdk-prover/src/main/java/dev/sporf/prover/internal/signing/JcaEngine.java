package dev.sporf.prover.internal.signing;

import dev.sporf.attest.internal.wire.Bytes;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.ProviderException;
import java.security.Security;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Queue;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Signs with one JCA provider. When that fails, the caller gets the failure, and no other library's signature. */
final class JcaEngine implements Engine {
    private static final String ALGORITHM = "Ed25519";

    private final Provider provider;

    private JcaEngine(Provider provider) {
        this.provider = provider;
    }

    /** A provider from the class path is not installed, so the rest of the application does not notice it. */
    static Provider find(String name) {
        Provider installed = Security.getProvider(name);
        if (installed != null) {
            return installed;
        }
        Set<String> others = new TreeSet<>();
        // Not every JDK offers its own providers to the service loader.
        for (Provider provider : Security.getProviders("Signature." + ALGORITHM)) {
            others.add(provider.getName());
        }
        try {
            for (Provider provider : ServiceLoader.load(Provider.class)) {
                if (provider.getName().equals(name)) {
                    return provider;
                }
                if (provider.getService("Signature", ALGORITHM) != null) {
                    others.add(provider.getName());
                }
            }
        } catch (ServiceConfigurationError e) {
            throw new IllegalArgumentException("a JCA provider on the class path cannot be loaded: " + e, e);
        }
        throw new IllegalArgumentException("no JCA provider named " + name
                + " is installed or on the class path; these have Ed25519: " + String.join(", ", others));
    }

    /** Tries the provider out. A {@link Precomputed} pair needs RFC 8032's own nonce, so the bytes must be the same. */
    static Engine of(Provider provider) {
        byte[] seed = Bytes.random(Ed25519.SECRET_KEY_SIZE);
        byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
        Ed25519.generatePublicKey(seed, 0, publicKey, 0);
        Engine engine = new JcaEngine(provider);
        byte[] message = Bytes.random(32);
        byte[] signature;
        try {
            signature = engine.signer(seed, publicKey).apply(message);
        } catch (ProviderException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        if (!Arrays.equals(signature, BUILT_IN.signer(seed, publicKey).apply(message))) {
            throw new IllegalArgumentException(provider.getName() + " does not make the signatures of RFC 8032");
        }
        return engine;
    }

    /**
     * Giving a provider the key costs about as much as a signature, so its objects are used again. They are not kept
     * by thread, where a key would outlive its minute, and the application its undeployment.
     */
    @Override
    public UnaryOperator<byte[]> signer(byte[] seed, byte[] publicKey) {
        Queue<Signature> idle = new ConcurrentLinkedQueue<>();
        return message -> {
            try {
                Signature jca = idle.poll();
                if (jca == null) {
                    jca = Signature.getInstance(ALGORITHM, provider);
                    jca.initSign(KeyFactory.getInstance(ALGORITHM)
                            .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, seed)));
                }
                jca.update(message);
                byte[] signature = jca.sign();
                idle.add(jca);
                return signature;
            } catch (GeneralSecurityException e) {
                throw new ProviderException(provider.getName() + " cannot sign with Ed25519: " + e.getMessage(), e);
            }
        };
    }
}
