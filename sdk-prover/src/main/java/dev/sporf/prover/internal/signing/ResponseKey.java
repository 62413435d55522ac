package dev.sporf.prover.internal.signing;

import cafe.cryptography.curve25519.Scalar;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/** An Ed25519 key that exists in memory only. Thread-safe. */
public final class ResponseKey {
    private final byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
    private final UnaryOperator<byte[]> whole;
    private final Scalar secret;
    private final String id;
    private final byte[] leaf;

    public ResponseKey(Engine engine) {
        byte[] seed = Bytes.random(Ed25519.SECRET_KEY_SIZE);
        Ed25519.generatePublicKey(seed, 0, publicKey, 0);
        whole = engine.signer(seed, publicKey);
        // RFC 8032 §5.1.5
        byte[] pruned = Arrays.copyOf(Bytes.digest("SHA-512").digest(seed), 32);
        pruned[0] = (byte) (pruned[0] & 0xF8);
        pruned[31] = (byte) ((pruned[31] & 0x7F) | 0x40);
        secret = Scalar.fromBytesModOrder(pruned);
        id = Bytes.base64url(publicKey);
        leaf = Leaves.key(publicKey);
    }

    /** The public key in base64url. */
    public String id() {
        return id;
    }

    byte[] leaf() {
        return leaf;
    }

    /** An ordinary Ed25519 signature. With a pair it takes one hash and one multiplication of scalars. */
    public byte[] sign(byte[] message, @Nullable Precomputed pair) {
        if (pair == null) {
            return whole.apply(message);
        }
        // RFC 8032 §5.1.6, steps 4 to 6: S = r + SHA-512(R ‖ A ‖ message) · a mod L
        MessageDigest sha512 = Bytes.digest("SHA-512");
        sha512.update(pair.point());
        sha512.update(publicKey);
        Scalar s = Scalar.fromBytesModOrderWide(sha512.digest(message)).multiplyAndAdd(secret, pair.spend());
        byte[] signature = Arrays.copyOf(pair.point(), Ed25519.SIGNATURE_SIZE);
        System.arraycopy(s.toByteArray(), 0, signature, 32, 32);
        return signature;
    }
}
