package dev.sporf.prover.internal.tpm;

import static dev.sporf.attest.internal.tpm.AttestationKeys.P256_PREFIX;
import static dev.sporf.attest.internal.tpm.AttestationKeys.POINT_LENGTH;

import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.internal.codec.ByteWriter;
import java.math.BigInteger;
import java.security.PublicKey;
import java.security.spec.KeySpec;
import java.security.spec.RSAPublicKeySpec;
import java.util.HexFormat;

/** Attestation keys from their numbers, as a TPM gives them. Each is held to a verifier's rules. */
final class PublicKeys {
    private PublicKeys() {}

    static PublicKey p256(byte[] x, byte[] y) {
        ByteWriter spki = new ByteWriter().bytes(HexFormat.of().parseHex(P256_PREFIX));
        for (byte[] coordinate : new byte[][] {x, y}) {
            spki.bytes(new byte[Math.max(0, POINT_LENGTH / 2 - coordinate.length)])
                    .bytes(coordinate);
        }
        return AttestationKeys.parse(spki.toBytes());
    }

    static PublicKey rsa(byte[] modulus, int exponent) {
        KeySpec spec = new RSAPublicKeySpec(new BigInteger(1, modulus), BigInteger.valueOf(exponent));
        return AttestationKeys.parse(AttestationKeys.generate("RSA", spec).getEncoded());
    }
}
