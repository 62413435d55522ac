package dev.sporf;

import static dev.sporf.KeyChecks.assertSigns;
import static dev.sporf.PublicVectors.hex;
import static dev.sporf.tree.NaiveTree.concat;
import static dev.sporf.tree.NaiveTree.flip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
    @TempDir
    Path dir;

    private Path write(String text) throws IOException {
        return Files.writeString(dir.resolve("written.pem"), text);
    }

    @Test
    void rfc8032() throws IOException {
        JsonNode cases = PublicVectors.load("rfc8032-ed25519").get("cases");
        assertThat(cases).isNotEmpty();
        for (JsonNode vector : cases) {
            byte[] der =
                    concat(HexFormat.of().parseHex("302e020100300506032b657004220420"), hex(vector.get("secretKey")));
            SigningKey key = SigningKey.fromPem(write(Pem.encode("PRIVATE KEY", der)));
            byte[] message = hex(vector.get("message"));
            byte[] signature = hex(vector.get("signature"));
            assertThat(key.verifyingKey().toDer()).endsWith(hex(vector.get("publicKey")));
            assertThat(key.sign(message).join()).isEqualTo(signature);
            assertThat(key.verifyingKey().accepts(message, signature)).isTrue();
            assertThat(key.verifyingKey().accepts(message, flip(signature, 0))).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyAlgorithmSignsBatches(KeyAlgorithm algorithm) throws IOException {
        Path file = dir.resolve("a.key");
        VerifyingKey made = SigningKey.generate(algorithm, file).verifyingKey();
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(made.algorithm()).isEqualTo(algorithm);
        SigningKey key = SigningKey.fromPem(file);
        assertThat(key).hasToString("SigningKey[" + algorithm + " " + made.id() + "]");
        assertSigns(key, VerifyingKey.parsePem(made.toPem()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ed25519", "EC", "RSA", "RSASSA-PSS"})
    void theJdksProvidersSign(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(Map.of("Ed25519", 255, "EC", 256).getOrDefault(algorithm, 2048));
        KeyPair pair = generator.generateKeyPair();
        assertSigns(
                SigningKey.fromJca(pair), VerifyingKey.fromDer(pair.getPublic().getEncoded()));

        KeyPair mismatched = new KeyPair(generator.generateKeyPair().getPublic(), pair.getPrivate());
        assertThatThrownBy(() -> SigningKey.fromJca(mismatched)).hasMessageContaining("does not match the public key");
    }

    @Test
    void aProviderNeedNotBeInstalled() throws Exception {
        Provider provider = new BouncyCastleProvider();
        KeyPair pair = KeyPairGenerator.getInstance("ML-DSA-65", provider).generateKeyPair();
        VerifyingKey publicKey = VerifyingKey.fromDer(pair.getPublic().getEncoded());
        assertSigns(SigningKey.fromJca(pair, provider), publicKey);
        assertSigns(
                SigningKey.fromPem(
                        write(Pem.encode("PRIVATE KEY", pair.getPrivate().getEncoded()))),
                publicKey);

        KeyPair weaker = KeyPairGenerator.getInstance("ML-DSA-44", provider).generateKeyPair();
        assertThatThrownBy(() -> SigningKey.fromJca(weaker, provider))
                .hasMessageContaining("unsupported key algorithm");
    }

    @Test
    void publicKeysThatProveNothingAreRefused() throws IOException {
        byte[] offCurve = flip(ReferenceKey.p256("a").spki(), 90);
        assertThatThrownBy(() -> VerifyingKey.fromDer(offCurve)).hasMessage("not a valid public key");
        BigInteger modulus = BigInteger.ONE.shiftLeft(2048).subtract(BigInteger.ONE);
        String exponentOne = Pem.encode("RSA PUBLIC KEY", new RSAPublicKey(modulus, BigInteger.ONE).getEncoded());
        assertThatThrownBy(() -> VerifyingKey.parsePem(exponentOne)).hasMessageContaining("public exponent");
        String huge =
                Pem.encode("RSA PUBLIC KEY", new RSAPublicKey(modulus.pow(5), BigInteger.valueOf(3)).getEncoded());
        assertThatThrownBy(() -> VerifyingKey.parsePem(huge)).hasMessageContaining("2048 to 8192 bits");
    }

    @Test
    void aSavedKeyIsNeverReplaced() throws IOException {
        Path file = dir.resolve("a.key");
        VerifyingKey first = SigningKey.generate(file).verifyingKey();
        assertThatThrownBy(() -> SigningKey.generate(file)).isInstanceOf(FileAlreadyExistsException.class);
        assertThat(SigningKey.fromPem(file).verifyingKey()).isEqualTo(first);
    }

    @Test
    void filesAsPeopleSaveThemGiveTheSameKey() throws IOException {
        VerifyingKey key = SigningKey.generate().verifyingKey();
        String pem = key.toPem();
        for (String variant : List.of(
                "\uFEFF" + pem, pem.replace("\n", "\r\n"), pem.replace("\n", " \n\n"), pem.indent(4), pem.strip())) {
            assertThat(VerifyingKey.fromPem(write(variant))).isEqualTo(key);
        }
        assertThat(KeyId.fromHex(key.id().toString().toUpperCase(Locale.ROOT))).isEqualTo(key.id());
    }

    @Test
    void unusableFilesAreNamedWithTheCause() throws IOException {
        String pem = SigningKey.generate().verifyingKey().toPem();
        byte[] smallOrder = HexFormat.of().parseHex("302a300506032b6570032100" + "01" + "00".repeat(31));
        Map<String, String> causes = Map.of(
                "",
                "found none",
                pem + pem,
                "found several",
                pem.substring(0, 60),
                "truncated or damaged",
                pem.replace("MC", "!!"),
                "truncated or damaged",
                pem.replace("PUBLIC", "PRIVATE"),
                "expected a PUBLIC KEY block",
                Pem.encode("PUBLIC KEY", new byte[0]),
                "not a valid public key",
                Pem.encode("PUBLIC KEY", smallOrder),
                "not a valid public key",
                Pem.encode("PUBLIC KEY", HexFormat.of().parseHex("3080".repeat(20_000))),
                "not a valid public key",
                pem.repeat(1000),
                "at most 65536 bytes");
        for (var cause : causes.entrySet()) {
            Path file = write(cause.getKey());
            assertThatThrownBy(() -> VerifyingKey.fromPem(file))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll(file.toString(), cause.getValue());
        }
    }
}
