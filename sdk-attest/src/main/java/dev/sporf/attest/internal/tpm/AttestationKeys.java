package dev.sporf.attest.internal.tpm;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.internal.codec.FormatException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.KeySpec;
import java.security.spec.RSAPublicKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;

/** The public keys that sign quotes: P-256, or RSA of 2,048 to 8,192 bits. */
public final class AttestationKeys {
    private static final int MIN_RSA_BITS = 2048;
    private static final int MAX_RSA_BITS = 8192;
    public static final int POINT_LENGTH = 64;
    private static final String UNSUPPORTED = "the key is not a P-256 or RSA SubjectPublicKeyInfo";

    /** A P-256 SubjectPublicKeyInfo, up to the coordinates of its uncompressed point, in hex. */
    public static final String P256_PREFIX = "3059301306072a8648ce3d020106082a8648ce3d03010703420004";

    private AttestationKeys() {}

    /** Accepts only the canonical encoding, so that a key has one node id. */
    public static PublicKey parse(byte[] spki) {
        byte[] prefix = HexFormat.of().parseHex(P256_PREFIX);
        boolean p256 = spki.length == prefix.length + POINT_LENGTH
                && Arrays.equals(spki, 0, prefix.length, prefix, 0, prefix.length);
        PublicKey key = generate(p256 ? "EC" : "RSA", new X509EncodedKeySpec(spki));
        if (key instanceof RSAPublicKey rsa) {
            // A parsed key repeats whatever parameters it came with. One made from its numbers has the right ones.
            key = generate("RSA", new RSAPublicKeySpec(rsa.getModulus(), rsa.getPublicExponent()));
        }
        if (!Arrays.equals(key.getEncoded(), spki)) {
            throw new FormatException("the key is not in canonical DER");
        }
        if (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() < MIN_RSA_BITS) {
            throw new FormatException("the RSA key has " + rsa.getModulus().bitLength() + " bits, fewer than 2,048");
        }
        if (key instanceof RSAPublicKey rsa
                && (rsa.getModulus().bitLength() > MAX_RSA_BITS
                        || rsa.getPublicExponent().bitLength() > Integer.SIZE)) {
            throw new FormatException("the RSA key has more than 8,192 bits, or an exponent of 2^32 or more");
        }
        return key;
    }

    public static Id nodeId(PublicKey key) {
        return Id.of(Arrays.copyOf(Bytes.sha256(key.getEncoded()), Id.NODE_LENGTH));
    }

    public static PublicKey generate(String algorithm, KeySpec spec) {
        try {
            return KeyFactory.getInstance(algorithm).generatePublic(spec);
        } catch (GeneralSecurityException e) {
            throw new FormatException(UNSUPPORTED, e);
        }
    }
}
