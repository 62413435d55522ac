package dev.sporf.internal.keys;

import static org.bouncycastle.asn1.nist.NISTObjectIdentifiers.id_aes128_CBC;
import static org.bouncycastle.asn1.nist.NISTObjectIdentifiers.id_aes192_CBC;
import static org.bouncycastle.asn1.nist.NISTObjectIdentifiers.id_aes256_CBC;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.des_EDE3_CBC;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_PBES2;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_PBKDF2;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_hmacWithSHA1;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_hmacWithSHA256;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_hmacWithSHA384;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_hmacWithSHA512;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.EncryptionScheme;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.generators.OpenSSLPBEParametersGenerator;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.Strings;

/**
 * A private key's encryption under a passphrase: PBES2 (RFC 8018), and OpenSSL's traditional form.
 * BouncyCastle's reader of these would add two libraries to every application, and JDK 17's lacks
 * the triple DES that {@code openssl req} writes.
 */
final class KeyEncryption {
    private static final int NEW_ITERATIONS = 600_000;
    private static final int MAX_ITERATIONS = 5_000_000;

    /** Of N × r × p, which bounds both the time and the memory: 128 MiB. */
    private static final int MAX_SCRYPT_BLOCKS = 1 << 20;

    private static final ASN1ObjectIdentifier SCRYPT = new ASN1ObjectIdentifier("1.3.6.1.4.1.11591.4.11");
    private static final Map<ASN1ObjectIdentifier, String> PBKDF2 = Map.of(
            id_hmacWithSHA1, "PBKDF2WithHmacSHA1",
            id_hmacWithSHA256, "PBKDF2WithHmacSHA256",
            id_hmacWithSHA384, "PBKDF2WithHmacSHA384",
            id_hmacWithSHA512, "PBKDF2WithHmacSHA512");
    private static final Cbc AES_256 = new Cbc(id_aes256_CBC, "AES-256-CBC", "AES", 32);
    private static final List<Cbc> CIPHERS = List.of(
            AES_256,
            new Cbc(id_aes192_CBC, "AES-192-CBC", "AES", 24),
            new Cbc(id_aes128_CBC, "AES-128-CBC", "AES", 16),
            new Cbc(des_EDE3_CBC, "DES-EDE3-CBC", "DESede", 24));

    private KeyEncryption() {}

    static byte[] encryptPkcs8(byte[] pkcs8, char[] passphrase) throws GeneralSecurityException, IOException {
        SecureRandom random = new SecureRandom();
        byte[] salt = new byte[16];
        byte[] iv = new byte[16];
        random.nextBytes(salt);
        random.nextBytes(iv);
        var kdf = new PBKDF2Params(salt, NEW_ITERATIONS, new AlgorithmIdentifier(id_hmacWithSHA256, DERNull.INSTANCE));
        var scheme = new PBES2Parameters(
                new KeyDerivationFunc(id_PBKDF2, kdf), new EncryptionScheme(AES_256.oid, new DEROctetString(iv)));
        byte[] encrypted = AES_256.run(Cipher.ENCRYPT_MODE, pbkdf2(kdf, passphrase, AES_256.keyBytes), iv, pkcs8);
        return new EncryptedPrivateKeyInfo(new AlgorithmIdentifier(id_PBES2, scheme), encrypted).getEncoded();
    }

    static ASN1Sequence decryptPkcs8(byte[] der, char[] passphrase) throws GeneralSecurityException {
        EncryptedPrivateKeyInfo info = EncryptedPrivateKeyInfo.getInstance(der);
        if (!info.getEncryptionAlgorithm().getAlgorithm().equals(id_PBES2)) {
            throw unsupported();
        }
        PBES2Parameters scheme =
                PBES2Parameters.getInstance(info.getEncryptionAlgorithm().getParameters());
        EncryptionScheme encryption = scheme.getEncryptionScheme();
        Cbc cipher = cipher(each -> each.oid.equals(encryption.getAlgorithm()));
        byte[] key = derive(scheme.getKeyDerivationFunc(), passphrase, cipher.keyBytes);
        byte[] iv = ASN1OctetString.getInstance(encryption.getParameters()).getOctets();
        return cipher.decrypt(key, iv, info.getEncryptedData());
    }

    /** The header is "CIPHER,IV", and the IV's first 8 bytes salt one round of MD5. */
    static ASN1Sequence decryptTraditional(byte[] encrypted, String dekInfo, char[] passphrase)
            throws GeneralSecurityException {
        Cbc cipher = cipher(each -> dekInfo.startsWith(each.openSslName + ","));
        byte[] iv = HexFormat.of().parseHex(dekInfo, dekInfo.indexOf(',') + 1, dekInfo.length());
        var generator = new OpenSSLPBEParametersGenerator();
        generator.init(Strings.toUTF8ByteArray(passphrase), Arrays.copyOf(iv, 8));
        byte[] key = ((KeyParameter) generator.generateDerivedParameters(8 * cipher.keyBytes)).getKey();
        return cipher.decrypt(key, iv, encrypted);
    }

    private static byte[] derive(KeyDerivationFunc kdf, char[] passphrase, int bytes) throws GeneralSecurityException {
        if (kdf.getAlgorithm().equals(id_PBKDF2)) {
            return pbkdf2(PBKDF2Params.getInstance(kdf.getParameters()), passphrase, bytes);
        }
        if (kdf.getAlgorithm().equals(SCRYPT)) {
            return scrypt(ASN1Sequence.getInstance(kdf.getParameters()), passphrase, bytes);
        }
        throw unsupported();
    }

    private static byte[] pbkdf2(PBKDF2Params kdf, char[] passphrase, int bytes) throws GeneralSecurityException {
        String name = PBKDF2.get(kdf.getPrf().getAlgorithm());
        if (name == null) {
            throw unsupported();
        }
        limit("PBKDF2's iterations", kdf.getIterationCount(), MAX_ITERATIONS);
        var spec = new PBEKeySpec(
                passphrase, kdf.getSalt(), kdf.getIterationCount().intValueExact(), 8 * bytes);
        try {
            return SecretKeyFactory.getInstance(name).generateSecret(spec).getEncoded();
        } finally {
            spec.clearPassword();
        }
    }

    /** RFC 7914 §7: the salt, N, r and p. */
    private static byte[] scrypt(ASN1Sequence kdf, char[] passphrase, int bytes) {
        byte[] salt = ASN1OctetString.getInstance(kdf.getObjectAt(0)).getOctets();
        BigInteger n = ASN1Integer.getInstance(kdf.getObjectAt(1)).getValue();
        BigInteger r = ASN1Integer.getInstance(kdf.getObjectAt(2)).getValue();
        BigInteger p = ASN1Integer.getInstance(kdf.getObjectAt(3)).getValue();
        limit("scrypt's N * r * p", n.multiply(r).multiply(p), MAX_SCRYPT_BLOCKS);
        byte[] secret = Strings.toUTF8ByteArray(passphrase);
        return SCrypt.generate(secret, salt, n.intValueExact(), r.intValueExact(), p.intValueExact(), bytes);
    }

    private static void limit(String what, BigInteger cost, int max) {
        if (cost.compareTo(BigInteger.valueOf(max)) > 0) {
            throw new UnusableKeyException("the key is too costly to decrypt: " + what + " may be at most " + max);
        }
    }

    private static Cbc cipher(Predicate<Cbc> named) {
        return CIPHERS.stream().filter(named).findFirst().orElseThrow(KeyEncryption::unsupported);
    }

    private static UnusableKeyException unsupported() {
        return new UnusableKeyException(
                "unsupported key encryption; convert the file with: openssl pkcs8 -topk8 -v2 aes-256-cbc");
    }

    private record Cbc(ASN1ObjectIdentifier oid, String openSslName, String jcaName, int keyBytes) {
        byte[] run(int mode, byte[] key, byte[] iv, byte[] input) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(jcaName + "/CBC/PKCS5Padding");
            cipher.init(mode, new SecretKeySpec(key, jcaName), new IvParameterSpec(iv));
            return cipher.doFinal(input);
        }

        /** Nothing authenticates the result: one wrong passphrase in 256 gives good padding, and then bad DER. */
        ASN1Sequence decrypt(byte[] key, byte[] iv, byte[] encrypted) throws GeneralSecurityException {
            try {
                return ASN1Sequence.getInstance(run(Cipher.DECRYPT_MODE, key, iv, encrypted));
            } catch (BadPaddingException | RuntimeException e) {
                throw new UnusableKeyException("wrong passphrase, or the key is damaged");
            }
        }
    }
}
