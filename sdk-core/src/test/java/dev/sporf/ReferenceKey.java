package dev.sporf;

import static dev.sporf.tree.NaiveTree.concat;
import static dev.sporf.tree.NaiveTree.sha256;
import static java.math.BigInteger.ONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.Supplier;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.CryptoException;
import org.bouncycastle.crypto.Signer;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.engines.RSAEngine;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.MLDSAParameters;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.bouncycastle.crypto.signers.HMacDSAKCalculator;
import org.bouncycastle.crypto.signers.MLDSASigner;
import org.bouncycastle.crypto.signers.PSSSigner;
import org.bouncycastle.crypto.signers.PlainDSAEncoding;
import org.bouncycastle.crypto.signers.RSADigestSigner;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.bouncycastle.util.BigIntegers;

/** A key that follows from its name and signs deterministically, encoded by the table in the format's page. */
record ReferenceKey(byte[] spki, CipherParameters secret, Supplier<Signer> primitive) {
    static final X9ECParameters P256 = CustomNamedCurves.getByName("secp256r1");

    static ReferenceKey ed25519(String name) {
        var key = new Ed25519PrivateKeyParameters(seed(name));
        byte[] spki =
                concat(hex("302a300506032b6570032100"), key.generatePublicKey().getEncoded());
        return new ReferenceKey(spki, key, Ed25519Signer::new);
    }

    static ReferenceKey p256(String name) {
        BigInteger secret = new BigInteger(1, seed(name));
        byte[] point = P256.getG().multiply(secret).getEncoded(false);
        return new ReferenceKey(
                concat(hex("3059301306072a8648ce3d020106082a8648ce3d030107034200"), point),
                new ECPrivateKeyParameters(secret, new ECDomainParameters(P256)),
                () -> new DSADigestSigner(
                        new ECDSASigner(new HMacDSAKCalculator(new SHA256Digest())),
                        new SHA256Digest(),
                        PlainDSAEncoding.INSTANCE));
    }

    static ReferenceKey mlDsa(String name) {
        var key = new MLDSAPrivateKeyParameters(MLDSAParameters.ml_dsa_65, seed(name));
        byte[] spki = concat(hex("308207b2300b0609608648016503040312038207a100"), key.getPublicKey());
        return new ReferenceKey(spki, key, MLDSASigner::new);
    }

    static Rsa rsa(String name) {
        Random random = new Random(name.hashCode());
        BigInteger p = prime(random);
        BigInteger q = prime(random);
        BigInteger e = BigInteger.valueOf(65537);
        BigInteger d = e.modInverse(p.subtract(ONE).multiply(q.subtract(ONE)));
        return new Rsa(new RSAPrivateCrtKeyParameters(
                p.multiply(q), e, d, p, q, d.mod(p.subtract(ONE)), d.mod(q.subtract(ONE)), q.modInverse(p)));
    }

    private static BigInteger prime(Random random) {
        return new BigInteger(1024, random).setBit(1023).setBit(1022).nextProbablePrime();
    }

    /** A key of 2,048 bits, which can sign in several ways. */
    record Rsa(RSAPrivateCrtKeyParameters key) {
        ReferenceKey pss(byte[] salt) {
            return new ReferenceKey(spki(), key, () -> new PSSSigner(new RSAEngine(), new SHA256Digest(), salt));
        }

        ReferenceKey pkcs1() {
            return new ReferenceKey(spki(), key, () -> new RSADigestSigner(new SHA256Digest()));
        }

        private byte[] spki() {
            return concat(
                    hex("30820122300d06092a864886f70d01010105000382010f003082010a0282010100"),
                    BigIntegers.asUnsignedByteArray(key.getModulus()),
                    hex("0203010001"));
        }
    }

    static byte[] der(BigInteger r, BigInteger s) {
        try {
            return StandardDSAEncoding.INSTANCE.encode(P256.getN(), r, s);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] sign(byte[] data) {
        Signer signer = primitive.get();
        signer.init(true, secret);
        signer.update(data, 0, data.length);
        try {
            return signer.generateSignature();
        } catch (CryptoException e) {
            throw new AssertionError(e);
        }
    }

    private static byte[] seed(String name) {
        return sha256(("test key " + name).getBytes(UTF_8));
    }

    private static byte[] hex(String hex) {
        return HexFormat.of().parseHex(hex);
    }
}
