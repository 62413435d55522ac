package dev.sporf;

import dev.sporf.internal.keys.Pem;
import dev.sporf.internal.keys.Suite;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.UnrecoverableKeyException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keys from JCA's providers and key stores. */
final class JcaKeys {
    private static final int MAX_PKCS12_BYTES = 1024 * 1024;

    private JcaKeys() {}

    /** A provider may be a slow device, so it is treated as a service is. One signature tries it out. */
    static SigningKey of(KeyPair pair, @Nullable Provider provider) throws GeneralSecurityException {
        VerifyingKey publicKey;
        try {
            publicKey = VerifyingKey.fromDer(pair.getPublic().getEncoded());
        } catch (IllegalArgumentException e) {
            throw new InvalidKeyException(e.getMessage(), e);
        }
        Suite suite = Suites.of(publicKey.algorithm());
        PrivateKey key = pair.getPrivate();
        publicKey.checked(VerifyingKey.probe(), sign(suite, provider, key, VerifyingKey.probe()));
        return RemoteKey.builder(publicKey, data -> CompletableFuture.completedFuture(sign(suite, provider, key, data)))
                .build();
    }

    private static byte[] sign(Suite suite, @Nullable Provider provider, PrivateKey key, byte[] data)
            throws GeneralSecurityException {
        Signature jca = provider == null
                ? Signature.getInstance(suite.jcaName())
                : Signature.getInstance(suite.jcaName(), provider);
        // The key first: it is what chooses among the installed providers.
        jca.initSign(key);
        suite.configure(jca);
        jca.update(data);
        return jca.sign();
    }

    static SigningKey fromPkcs12(Path file, @Nullable String alias, char[] password) throws IOException {
        byte[] content = Pem.readBytes(file, MAX_PKCS12_BYTES, "a PKCS #12 file");
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(new ByteArrayInputStream(content), password);
            return LocalKey.fromPkcs8(
                    store.getKey(choose(store, alias), password).getEncoded());
        } catch (IOException e) {
            String cause = e.getCause() instanceof UnrecoverableKeyException
                    ? "wrong password, or the file is damaged"
                    : "not a readable PKCS #12 file (" + innermost(e) + ")";
            throw new IOException(file + ": " + cause, e);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    static SigningKey fromPkcs11(Path configuration, String alias, char[] pin) throws IOException {
        Provider unconfigured = Security.getProvider("SunPKCS11");
        if (unconfigured == null) {
            throw new IOException("PKCS #11 needs the module jdk.crypto.cryptoki, which this Java runtime lacks");
        }
        try {
            Provider token =
                    unconfigured.configure(configuration.toAbsolutePath().toString());
            KeyStore store = KeyStore.getInstance("PKCS11", token);
            store.load(null, pin);
            PrivateKey key = (PrivateKey) store.getKey(choose(store, alias), null);
            return of(new KeyPair(store.getCertificate(alias).getPublicKey(), key), token);
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw new IOException(configuration + ": cannot use the PKCS #11 token: " + innermost(e), e);
        }
    }

    /** Returns {@code alias} if it names a private key or, without one, the name of the only private key. */
    private static String choose(KeyStore store, @Nullable String alias) throws KeyStoreException {
        if (alias != null && isPrivateKey(store, alias)) {
            return alias;
        }
        List<String> keys = new ArrayList<>();
        for (String each : Collections.list(store.aliases())) {
            if (isPrivateKey(store, each)) {
                keys.add(each);
            }
        }
        if (alias == null && keys.size() == 1) {
            return keys.get(0);
        }
        String wanted = alias == null ? "exactly one private key" : "a private key named " + alias;
        throw new KeyStoreException(
                "expected " + wanted + ", found " + keys.stream().sorted().toList());
    }

    private static boolean isPrivateKey(KeyStore store, String alias) throws KeyStoreException {
        return store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class);
    }

    /** Providers wrap what went wrong, such as CKR_PIN_INCORRECT, in layers of "load failed". */
    private static String innermost(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null) {
            return innermost(cause);
        }
        return failure.getMessage() == null ? failure.getClass().getSimpleName() : failure.getMessage();
    }
}
