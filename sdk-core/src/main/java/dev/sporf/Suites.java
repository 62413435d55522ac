package dev.sporf;

import dev.sporf.internal.keys.Ed25519Suite;
import dev.sporf.internal.keys.MlDsa65Suite;
import dev.sporf.internal.keys.P256Suite;
import dev.sporf.internal.keys.RsaPssSuite;
import dev.sporf.internal.keys.Suite;
import dev.sporf.internal.keys.UnusableKeyException;
import java.util.Arrays;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;

/** Finds an algorithm's code. A program that has only Ed25519 keys loads no other. */
final class Suites {
    private Suites() {}

    static Suite of(KeyAlgorithm algorithm) {
        return switch (algorithm) {
            case ED25519 -> new Ed25519Suite();
            case ECDSA_P256 -> new P256Suite();
            case RSA_PSS -> new RsaPssSuite();
            case ML_DSA_65 -> new MlDsa65Suite();
        };
    }

    static KeyAlgorithm identify(AlgorithmIdentifier identifier) {
        for (KeyAlgorithm algorithm : KeyAlgorithm.values()) {
            if (of(algorithm).claims(identifier)) {
                return algorithm;
            }
        }
        throw new UnusableKeyException("unsupported key algorithm " + identifier.getAlgorithm() + "; use one of "
                + Arrays.toString(KeyAlgorithm.values()));
    }
}
