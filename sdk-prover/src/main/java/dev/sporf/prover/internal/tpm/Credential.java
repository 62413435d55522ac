package dev.sporf.prover.internal.tpm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.codec.FormatException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;
import javax.crypto.spec.SecretKeySpec;

/**
 * A secret that only one TPM can open, and only while it holds the key of a given name: "Credential Protection" in Part
 * 1 of the TPM 2.0 specification, for endorsement keys of the default templates (SHA-256 and AES-128).
 */
public record Credential(byte[] integrity, byte[] encryptedSecret, byte[] encryptedSeed) {
    private static final int AES_LENGTH = 16;
    private static final int COORDINATE_LENGTH = 32;
    private static final byte[] IDENTITY = label("IDENTITY");

    private record Seed(byte[] plain, byte[] encrypted) {}

    /** What TPM2_MakeCredential computes, without a TPM. The secret has at most 32 bytes. */
    public static Credential make(PublicKey endorsementKey, byte[] name, byte[] secret) {
        try {
            Seed seed = KeyType.of(endorsementKey) == KeyType.P256 ? agree(endorsementKey) : encrypt(endorsementKey);
            Cipher aes = Cipher.getInstance("AES/CFB/NoPadding");
            aes.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(kdfA(seed.plain(), "STORAGE", name, AES_LENGTH), "AES"),
                    new IvParameterSpec(new byte[AES_LENGTH]));
            byte[] encrypted = aes.doFinal(new ByteWriter().vec16(secret).toBytes());
            byte[] integrityKey = kdfA(seed.plain(), "INTEGRITY", new byte[0], Bytes.HASH_LENGTH);
            byte[] integrity =
                    hmac(integrityKey, new ByteWriter().bytes(encrypted).bytes(name));
            return new Credential(integrity, encrypted, seed.encrypted());
        } catch (GeneralSecurityException e) {
            throw new FormatException("nothing can be encrypted to the endorsement key: " + e.getMessage(), e);
        }
    }

    private static Seed encrypt(PublicKey endorsementKey) throws GeneralSecurityException {
        byte[] seed = Bytes.random(Bytes.HASH_LENGTH);
        Cipher rsa = Cipher.getInstance("RSA/ECB/OAEPPadding");
        rsa.init(
                Cipher.ENCRYPT_MODE,
                endorsementKey,
                new OAEPParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, new PSource.PSpecified(IDENTITY)));
        return new Seed(seed, rsa.doFinal(seed));
    }

    /** One-pass Diffie-Hellman, and one block of KDFe. */
    private static Seed agree(PublicKey endorsementKey) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair ephemeral = generator.generateKeyPair();
        KeyAgreement ecdh = KeyAgreement.getInstance("ECDH");
        ecdh.init(ephemeral.getPrivate());
        ecdh.doPhase(endorsementKey, true);
        byte[] x = coordinate(ephemeral.getPublic(), 0);
        byte[] y = coordinate(ephemeral.getPublic(), 1);
        byte[] counter = new ByteWriter().u32(1).toBytes();
        return new Seed(
                Bytes.sha256(counter, ecdh.generateSecret(), IDENTITY, x, coordinate(endorsementKey, 0)),
                new ByteWriter().vec16(x).vec16(y).toBytes());
    }

    /** A SubjectPublicKeyInfo ends with x and y. */
    private static byte[] coordinate(PublicKey key, int which) {
        byte[] spki = key.getEncoded();
        int from = spki.length - (2 - which) * COORDINATE_LENGTH;
        return Arrays.copyOfRange(spki, from, from + COORDINATE_LENGTH);
    }

    /** One block of KDFa, which is SP 800-108 in counter mode. */
    private static byte[] kdfA(byte[] seed, String label, byte[] context, int length) throws GeneralSecurityException {
        ByteWriter input =
                new ByteWriter().u32(1).bytes(label(label)).bytes(context).u32(8 * length);
        return Arrays.copyOf(hmac(seed, input), length);
    }

    private static byte[] hmac(byte[] key, ByteWriter input) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(input.toBytes());
    }

    private static byte[] label(String text) {
        return (text + "\0").getBytes(US_ASCII);
    }
}
