package dev.sporf.cryptoserver.internal.backend;

import static java.math.BigInteger.ONE;

import dev.sporf.KeyAlgorithm;
import dev.sporf.cryptoserver.internal.wire.Numbers;
import io.grpc.Status;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.RSAPrivateCrtKeySpec;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bouncycastle.util.BigIntegers;

/** An RSA key for the private operation: one that the server holds, or a request's own. Thread-safe. */
public abstract class RsaKey {
    /**
     * A device that is slow is taken for hung and set aside, so a client must not choose how slow. The
     * cost is that of the longer factor, whatever the modulus.
     */
    private static final int MAX_DEVICE_FACTOR_BITS = 2048;

    private final BigInteger modulus;
    private final BigInteger exponent;
    private final boolean isSound;

    private RsaKey(BigInteger modulus, BigInteger exponent, boolean isSound) {
        this.modulus = modulus;
        this.exponent = exponent;
        this.isSound = isSound;
    }

    public static RsaKey held(HeldKey key) {
        RSAPublicKey rsa = (RSAPublicKey) key.jca();
        return new RsaKey(rsa.getModulus(), rsa.getPublicExponent(), /* isSound= */ true) {
            @Override
            boolean isOn(Backend backend) {
                return key.isOn(backend);
            }

            @Override
            PrivateKey on(Backend backend) {
                return key.on(backend);
            }
        };
    }

    /** The factors are not tested for primality, which would cost more than an array. False ones fail the check. */
    public static RsaKey supplied(BigInteger p, BigInteger q, BigInteger exponent) {
        boolean suitsDevices = p.max(q).bitLength() <= MAX_DEVICE_FACTOR_BITS;
        Map<Backend, PrivateKey> imported = new ConcurrentHashMap<>();
        return new RsaKey(p.multiply(q), exponent, /* isSound= */ false) {
            @Override
            boolean isOn(Backend backend) {
                return backend.imports(KeyAlgorithm.RSA_PSS) && (suitsDevices || backend.isSoftware());
            }

            @Override
            PrivateKey on(Backend backend) throws GeneralSecurityException {
                PrivateKey key = imported.get(backend);
                if (key == null) {
                    key = backend.importKey(KeyAlgorithm.RSA_PSS, expand(p, q, exponent));
                    imported.put(backend, key);
                }
                return key;
            }
        };
    }

    private static RSAPrivateCrtKeySpec expand(BigInteger p, BigInteger q, BigInteger e) {
        BigInteger p1 = p.subtract(ONE);
        BigInteger q1 = q.subtract(ONE);
        try {
            BigInteger d = e.modInverse(p1.multiply(q1));
            return new RSAPrivateCrtKeySpec(p.multiply(q), e, d, p, q, d.mod(p1), d.mod(q1), q.modInverse(p));
        } catch (ArithmeticException notCoprime) {
            throw Status.INVALID_ARGUMENT
                    .withDescription("the factors and the public exponent do not make an RSA key")
                    .asRuntimeException();
        }
    }

    abstract boolean isOn(Backend backend);

    abstract PrivateKey on(Backend backend) throws GeneralSecurityException;

    public BigInteger modulus() {
        return modulus;
    }

    /** Returns the private operation on {@code input}, which is at least 0 and below the modulus. */
    public Operation root(BigInteger input) {
        return new Operation() {
            @Override
            public boolean runsOn(Backend backend) {
                return isOn(backend);
            }

            @Override
            public byte[] run(Backend backend) throws GeneralSecurityException {
                // TLS shows a reply's length, and knowing which plaintexts start with zero breaks OAEP (Manger).
                int withSignBit = modulus.bitLength() / Byte.SIZE + 1;
                return BigIntegers.asUnsignedByteArray(withSignBit, backend.rsa(on(backend), modulus, input));
            }

            @Override
            public boolean checksOn(Backend backend) {
                return backend.isSoftware();
            }

            @Override
            public boolean holds(Backend backend, byte[] result) {
                return Numbers.isRsaRoot(new BigInteger(result), input, exponent, modulus);
            }

            @Override
            public boolean isAlwaysChecked() {
                return true;
            }

            @Override
            public boolean convicts() {
                return isSound;
            }
        };
    }
}
