package dev.sporf;

import static dev.sporf.KeyChecks.MESSAGE;
import static dev.sporf.KeyChecks.assertSigns;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and signatures that OpenSSL writes and reads. */
class OpenSslKeysTest {
    private static final String SECRET = "correct hörse";
    private static final char[] PASSPHRASE = SECRET.toCharArray();
    private static final String EC = "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256";

    @TempDir
    Path dir;

    private Path key;

    @BeforeEach
    void writePassphrase() throws IOException {
        key = dir.resolve("key");
        Files.write(dir.resolve("pass"), SECRET.getBytes(UTF_8));
    }

    private void openssl(String... commands) throws Exception {
        for (String command : commands) {
            KeyChecks.openssl(dir, command);
        }
    }

    private VerifyingKey publicKey() throws Exception {
        openssl("pkey -in key -passin file:pass -pubout -out pub");
        return VerifyingKey.fromPem(dir.resolve("pub"));
    }

    @ParameterizedTest
    @CsvSource({
        "ED25519, genpkey -algorithm ed25519 -text -out key",
        "ECDSA_P256, " + EC + " -out key",
        "ECDSA_P256, ecparam -name prime256v1 -genkey -out key",
        "ECDSA_P256, ecparam -name prime256v1 -genkey -conv_form compressed -out key",
        "ECDSA_P256, req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout key -out key",
        "RSA_PSS, genrsa -out key 2048",
        "RSA_PSS, genrsa -traditional -out key 2048",
        "RSA_PSS, genpkey -algorithm RSA-PSS -out key",
        "RSA_PSS, genpkey -algorithm RSA-PSS -pkeyopt rsa_pss_keygen_md:sha256 -pkeyopt rsa_pss_keygen_mgf1_md:sha256"
                + " -pkeyopt rsa_pss_keygen_saltlen:32 -out key"
    })
    void plainKeys(KeyAlgorithm algorithm, String command) throws Exception {
        openssl(command);
        VerifyingKey publicKey = publicKey();
        assertThat(publicKey.algorithm()).isEqualTo(algorithm);
        assertSigns(SigningKey.fromPem(key), publicKey);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pkey -aes256",
                "pkey -des3",
                "pkcs8 -topk8",
                "pkcs8 -topk8 -v2 aes-128-cbc -v2prf hmacWithSHA1",
                "pkcs8 -topk8 -v2 aes-192-cbc -v2prf hmacWithSHA512",
                "pkcs8 -topk8 -scrypt",
                "ec -aes128",
                "ec -des3",
                "rsa -traditional -aes256"
            })
    void encryptedKeys(String conversion) throws Exception {
        openssl(
                conversion.startsWith("rsa") ? "genrsa -out plain 2048" : EC + " -out plain",
                conversion + " -in plain -passout file:pass -out key");
        VerifyingKey publicKey = publicKey();
        Files.writeString(key, "\uFEFF" + Files.readString(key).replace("\n", "\r\n"));
        assertSigns(SigningKey.fromPem(key, PASSPHRASE), publicKey);
        assertThatThrownBy(() -> SigningKey.fromPem(key)).hasMessageContaining("needs its passphrase");
        for (String wrong : new String[] {"correct horse", ""}) {
            assertThatThrownBy(() -> SigningKey.fromPem(key, wrong.toCharArray()))
                    .hasMessage(key + ": wrong passphrase, or the key is damaged");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "genpkey -algorithm x25519 -out key, unsupported key algorithm",
        "genpkey -algorithm ed448 -out key, unsupported key algorithm",
        "ecparam -name secp384r1 -genkey -out key, unsupported curve",
        "ecparam -name secp256k1 -genkey -out key, unsupported curve",
        "ecparam -name prime256v1 -param_enc explicit -genkey -out key, must name P-256",
        "genrsa -out key 1024, 2048 to 8192 bits",
        "genpkey -algorithm RSA-PSS -pkeyopt rsa_pss_keygen_md:sha384 -out key, must allow SHA-256"
    })
    void unusableKeysAreNamed(String command, String cause) throws Exception {
        openssl(command);
        assertThatThrownBy(() -> SigningKey.fromPem(key))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(cause);
        assertThatThrownBy(this::publicKey).isInstanceOf(IOException.class).hasMessageContaining(cause);
    }

    @Test
    void unusableEncryptionIsNamed() throws Exception {
        openssl(EC + " -out plain", "pkcs8 -topk8 -v1 PBE-SHA1-3DES -in plain -passout file:pass -out key");
        assertThatThrownBy(() -> SigningKey.fromPem(key, PASSPHRASE)).hasMessageContaining("convert the file with");

        openssl("pkcs8 -topk8 -iter 65536 -in plain -passout file:pass -out key");
        byte[] der = Base64.getMimeDecoder().decode(Files.readString(key).replaceAll("-----[A-Z ]+-----", ""));
        String costly = HexFormat.of().formatHex(der).replace("0203010000", "02037fffff");
        Files.writeString(
                key, Pem.encode("ENCRYPTED PRIVATE KEY", HexFormat.of().parseHex(costly)));
        assertThatThrownBy(() -> SigningKey.fromPem(key, PASSPHRASE)).hasMessageContaining("at most 5000000");
    }

    @ParameterizedTest
    @EnumSource(names = "ML_DSA_65", mode = EnumSource.Mode.EXCLUDE) // OpenSSL has it only from 3.5.
    void openSslReadsOurKeys(KeyAlgorithm algorithm) throws Exception {
        VerifyingKey ours = SigningKey.generate(algorithm, key).verifyingKey();
        assertThat(publicKey()).isEqualTo(ours);
        assertThat(dir.resolve("pub")).hasContent(ours.toPem());
    }

    @Test
    void openSslReadsOurEncryption() throws Exception {
        assertThatThrownBy(() -> SigningKey.generate(KeyAlgorithm.ED25519, key, new char[0]))
                .hasMessage("the passphrase is empty");
        VerifyingKey ours =
                SigningKey.generate(KeyAlgorithm.ED25519, key, PASSPHRASE).verifyingKey();
        assertThat(key).content().startsWith("-----BEGIN ENCRYPTED PRIVATE KEY-----");
        assertThat(publicKey()).isEqualTo(ours);
    }

    @Test
    void pssSignaturesPassBothWays() throws Exception {
        String pss = "dgst -sha256 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:32 ";
        Files.write(dir.resolve("data"), MESSAGE);
        openssl("genrsa -out key 2048", "rsa -in key -RSAPublicKey_out -out pkcs1", pss + "-sign key -out theirs data");
        VerifyingKey publicKey = publicKey();
        assertThat(VerifyingKey.fromPem(dir.resolve("pkcs1"))).isEqualTo(publicKey);
        assertThat(publicKey.accepts(MESSAGE, Files.readAllBytes(dir.resolve("theirs"))))
                .isTrue();
        Files.write(dir.resolve("ours"), SigningKey.fromPem(key).sign(MESSAGE).join());
        openssl(pss + "-verify pub -signature ours data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "ec -pkeyopt ec_paramgen_curve:P-256", "rsa:2048"})
    void pkcs12(String type) throws Exception {
        openssl(
                "req -x509 -newkey " + type + " -nodes -subj /CN=a -keyout key -out cert",
                "pkcs12 -export -inkey key -in cert -name orders -passout pass:changeit -out a.p12",
                "pkcs12 -export -inkey key -in cert -passout pass: -out open.p12",
                "pkcs12 -export -nokeys -in cert -passout pass:changeit -out keyless.p12");
        Path file = dir.resolve("a.p12");
        char[] password = "changeit".toCharArray();
        VerifyingKey publicKey = publicKey();
        assertSigns(SigningKey.fromPkcs12(file, password), publicKey);
        assertSigns(SigningKey.fromPkcs12(file, "orders", password), publicKey);
        assertSigns(SigningKey.fromPkcs12(dir.resolve("open.p12"), new char[0]), publicKey);

        assertThatThrownBy(() -> SigningKey.fromPkcs12(file, "other".toCharArray()))
                .hasMessageContaining("wrong password");
        assertThatThrownBy(() -> SigningKey.fromPkcs12(file, "refunds", password))
                .hasMessageContaining("named refunds, found [orders]");
        assertThatThrownBy(() -> SigningKey.fromPkcs12(dir.resolve("keyless.p12"), password))
                .hasMessageContaining("exactly one private key, found []");
        assertThatThrownBy(() -> SigningKey.fromPkcs12(key, password)).hasMessageContaining("not a readable PKCS #12");
    }
}
