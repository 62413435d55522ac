package dev.sporf;

import static dev.sporf.PublicVectors.hex;
import static dev.sporf.tree.NaiveTree.concat;
import static dev.sporf.tree.NaiveTree.flip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysTest {
    @TempDir
    Path dir;

    private Path write(String text) throws IOException {
        return Files.writeString(dir.resolve("written.pem"), text);
    }

    private void openssl(String arguments) throws InterruptedException {
        try {
            Process process = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                    .directory(dir.toFile())
                    .start();
            assertThat(process.waitFor()).isZero();
        } catch (IOException e) {
            abort("needs openssl");
        }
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

    @Test
    void keysPassToAndFromOpenSsl() throws Exception {
        SigningKey ours = SigningKey.generate(dir.resolve("ours.key"));
        openssl("pkey -in ours.key -pubout -out ours.pub");
        assertThat(dir.resolve("ours.pub")).hasContent(ours.verifyingKey().toPem());

        openssl("genpkey -algorithm ed25519 -text -out theirs.key");
        openssl("pkey -in theirs.key -pubout -out theirs.pub");
        assertThat(SigningKey.fromPem(dir.resolve("theirs.key")).verifyingKey())
                .isEqualTo(VerifyingKey.fromPem(dir.resolve("theirs.pub")))
                .isNotEqualTo(ours.verifyingKey());

        openssl("genpkey -algorithm x25519 -out agreement.key");
        assertThatThrownBy(() -> SigningKey.fromPem(dir.resolve("agreement.key")))
                .hasMessageContaining("unsupported key algorithm");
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
