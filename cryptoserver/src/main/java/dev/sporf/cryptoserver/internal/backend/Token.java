package dev.sporf.cryptoserver.internal.backend;

import com.google.common.base.Throwables;
import dev.sporf.KeyAlgorithm;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.util.Optional;

/** A PKCS #11 token. Thread-safe. */
public final class Token extends Backend {
    private final Provider provider;
    private final KeyStore store;
    private final boolean accelerator;

    /**
     * Logs in.
     *
     * @param configuration a file for the JDK's SunPKCS11 provider
     * @param accelerator whether it also takes RSA keys from files and requests, as session objects
     */
    public Token(String name, int workers, Path configuration, char[] pin, boolean accelerator) throws IOException {
        super(name, workers);
        this.accelerator = accelerator;
        Provider unconfigured = Security.getProvider("SunPKCS11");
        if (unconfigured == null) {
            throw new IOException("back end " + name + ": this Java runtime lacks the module jdk.crypto.cryptoki");
        }
        try {
            provider = unconfigured.configure(configuration.toAbsolutePath().toString());
            store = KeyStore.getInstance("PKCS11", provider);
            store.load(null, pin);
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw new IOException(
                    "back end " + name + ": cannot open the PKCS #11 token of " + configuration + ": "
                            + Throwables.getRootCause(e).getMessage(),
                    e);
        }
    }

    @Override
    boolean isSoftware() {
        return false;
    }

    @Override
    boolean imports(KeyAlgorithm keyType) {
        return accelerator && keyType == KeyAlgorithm.RSA_PSS;
    }

    @Override
    Optional<KeyPair> find(String alias) throws GeneralSecurityException {
        return store.getKey(alias, null) instanceof PrivateKey key
                ? Optional.of(new KeyPair(store.getCertificate(alias).getPublicKey(), key))
                : Optional.empty();
    }

    @Override
    Optional<Provider> ownProvider() {
        return Optional.of(provider);
    }
}
