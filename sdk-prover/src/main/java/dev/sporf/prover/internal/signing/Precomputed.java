package dev.sporf.prover.internal.signing;

import cafe.cryptography.curve25519.Scalar;
import dev.sporf.attest.internal.wire.Bytes;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/**
 * The off-line half of an Ed25519 signature: a secret scalar <i>r</i> and the point <i>R</i> = <i>r</i>B.
 *
 * <p>Two signatures from one pair reveal the key that made them. So a pair gives up its scalar once, and is never
 * stored or printed.
 */
public final class Precomputed {
    private final AtomicReference<Scalar> scalar;
    private final byte[] point;

    private Precomputed(Scalar scalar, byte[] point) {
        this.scalar = new AtomicReference<>(scalar);
        this.point = point;
    }

    /** The encoding of <i>R</i>. */
    byte[] point() {
        return point;
    }

    Scalar spend() {
        Scalar once = scalar.getAndSet(null);
        if (once == null) {
            throw new IllegalStateException("a precomputed pair was offered for a second signature");
        }
        return once;
    }

    /**
     * Gets pairs out of the library, which does all the curve arithmetic: it signs random bytes <i>m</i>, the first
     * half of that signature is <i>R</i>, and RFC 8032 §5.1.6 says that <i>r</i> = SHA-512(prefix ‖ <i>m</i>) mod L.
     * A pair does not depend on the key that will use it, so the dummy signatures come from a key that signs nothing
     * else, and the pool of pairs outlasts a change of keys.
     */
    public static final class Maker {
        private final UnaryOperator<byte[]> signer;
        private final byte[] prefix;

        public Maker(Engine engine) {
            byte[] seed = Bytes.random(Ed25519.SECRET_KEY_SIZE);
            byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
            Ed25519.generatePublicKey(seed, 0, publicKey, 0);
            signer = engine.signer(seed, publicKey);
            prefix = Arrays.copyOfRange(Bytes.digest("SHA-512").digest(seed), 32, 64);
        }

        public Precomputed make() {
            byte[] message = Bytes.random(32);
            byte[] dummy = signer.apply(message);
            MessageDigest sha512 = Bytes.digest("SHA-512");
            sha512.update(prefix);
            Precomputed pair =
                    new Precomputed(Scalar.fromBytesModOrderWide(sha512.digest(message)), Arrays.copyOf(dummy, 32));
            Arrays.fill(dummy, (byte) 0);
            Arrays.fill(message, (byte) 0);
            return pair;
        }
    }
}
