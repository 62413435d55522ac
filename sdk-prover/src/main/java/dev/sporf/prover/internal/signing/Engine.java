package dev.sporf.prover.internal.signing;

import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** The library that makes whole Ed25519 signatures: those of an empty pool, and the dummies that fill it. */
public interface Engine {
    /** BouncyCastle's lightweight API. */
    Engine BUILT_IN = (seed, publicKey) -> message -> {
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        Ed25519.sign(seed, 0, publicKey, 0, message, 0, message.length, signature, 0);
        return signature;
    };

    /**
     * The JCA provider of that name, which is installed or on the class path.
     *
     * @throws IllegalArgumentException if there is none, or it does not sign as RFC 8032 says
     */
    static Engine provider(String name) {
        return JcaEngine.of(JcaEngine.find(name));
    }

    /** A thread-safe function from a message to its signature. Making one is cheap, since many are never called. */
    UnaryOperator<byte[]> signer(byte[] seed, byte[] publicKey);
}
