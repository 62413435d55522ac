package dev.sporf.internal.keys;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.Signer;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.RSABlindedEngine;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import org.bouncycastle.crypto.signers.PSSSigner;
import org.bouncycastle.crypto.util.PrivateKeyFactory;

/** RSASSA-PSS (RFC 8017) with SHA-256, MGF1 over SHA-256, and a 32-byte salt. */
public final class RsaPssSuite implements Suite {
    /** WebCrypto imports no other identifier, so a key that is marked for PSS is encoded with this one too. */
    static final AlgorithmIdentifier ID =
            new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE);

    private static final int SALT_BYTES = 32;
    private static final int MIN_BITS = 2048;
    private static final int NEW_BITS = 3072;
    private static final int MAX_BITS = 8192;

    @Override
    public boolean claims(AlgorithmIdentifier identifier) {
        if (!identifier.getAlgorithm().equals(PKCSObjectIdentifiers.id_RSASSA_PSS)) {
            return identifier.getAlgorithm().equals(ID.getAlgorithm());
        }
        if (identifier.getParameters() != null && !allows(RSASSAPSSparams.getInstance(identifier.getParameters()))) {
            throw new UnusableKeyException("the RSA-PSS key must allow SHA-256, MGF1 with SHA-256 and a 32-byte salt");
        }
        return true;
    }

    /** In a key's parameters, the salt's length is a minimum. */
    private static boolean allows(RSASSAPSSparams limits) {
        AlgorithmIdentifier mask = limits.getMaskGenAlgorithm();
        return isSha256(limits.getHashAlgorithm())
                && mask.getAlgorithm().equals(PKCSObjectIdentifiers.id_mgf1)
                && isSha256(AlgorithmIdentifier.getInstance(mask.getParameters()))
                && limits.getSaltLength().intValueExact() <= SALT_BYTES;
    }

    private static boolean isSha256(AlgorithmIdentifier hash) {
        return hash.getAlgorithm().equals(NISTObjectIdentifiers.id_sha256);
    }

    @Override
    public PrivateKeyInfo generate(SecureRandom random) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(NEW_BITS, random);
            return PrivateKeyInfo.getInstance(
                    generator.generateKeyPair().getPrivate().getEncoded());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has RSA", e);
        }
    }

    @Override
    public AsymmetricKeyParameter decodePrivate(PrivateKeyInfo info) throws IOException {
        RSAPrivateKey key = RSAPrivateKey.getInstance(info.parsePrivateKey());
        checkSize(key.getModulus(), key.getPublicExponent());
        return PrivateKeyFactory.createKey(info);
    }

    @Override
    public AsymmetricKeyParameter publicHalf(AsymmetricKeyParameter privateKey) {
        var key = (RSAPrivateCrtKeyParameters) privateKey;
        return new RSAKeyParameters(/* isPrivate= */ false, key.getModulus(), key.getPublicExponent());
    }

    @Override
    public AsymmetricKeyParameter decodePublic(SubjectPublicKeyInfo info) throws IOException {
        RSAPublicKey key = RSAPublicKey.getInstance(info.parsePublicKey());
        checkSize(key.getModulus(), key.getPublicExponent());
        return new RSAKeyParameters(/* isPrivate= */ false, key.getModulus(), key.getPublicExponent());
    }

    /** The upper limits bound what a forgery costs. With an exponent of 1, anyone could sign. */
    private static void checkSize(BigInteger modulus, BigInteger exponent) {
        if (modulus.bitLength() < MIN_BITS || modulus.bitLength() > MAX_BITS) {
            throw new UnusableKeyException(
                    "an RSA key must have " + MIN_BITS + " to " + MAX_BITS + " bits, not " + modulus.bitLength());
        }
        if (exponent.bitLength() < 2 || exponent.bitLength() > 32) {
            throw new UnusableKeyException("an RSA key's public exponent must be from 3 to 2^32 - 1");
        }
    }

    @Override
    public SubjectPublicKeyInfo encodePublic(AsymmetricKeyParameter publicKey) throws IOException {
        var key = (RSAKeyParameters) publicKey;
        return new SubjectPublicKeyInfo(ID, new RSAPublicKey(key.getModulus(), key.getExponent()));
    }

    @Override
    public int signatureBytes(AsymmetricKeyParameter publicKey) {
        return (((RSAKeyParameters) publicKey).getModulus().bitLength() + 7) / 8;
    }

    @Override
    public Signer primitive() {
        return new PSSSigner(new RSABlindedEngine(), new SHA256Digest(), SALT_BYTES);
    }

    @Override
    public String jcaName() {
        return "RSASSA-PSS";
    }

    @Override
    public void configure(Signature jca) throws GeneralSecurityException {
        jca.setParameter(new PSSParameterSpec(
                "SHA-256", "MGF1", MGF1ParameterSpec.SHA256, SALT_BYTES, PSSParameterSpec.TRAILER_FIELD_BC));
    }
}
