package dev.sporf.cli;

import static dev.sporf.cli.Run.sporf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.VerifyingKey;
import dev.sporf.attest.FetchedPolicy;
import dev.sporf.attest.Policy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Key types, passphrases and key rings. */
class KeyCommandsTest {
    @TempDir
    Path dir;

    private Path name;
    private Path key;
    private Path pub;
    private Path file;

    @BeforeEach
    void makeFiles() throws IOException {
        name = dir.resolve("a");
        key = dir.resolve("a.key");
        pub = dir.resolve("a.pub");
        file = write("order.txt", "pay 10");
    }

    private Path write(String fileName, String text) throws IOException {
        return Files.writeString(dir.resolve(fileName), text);
    }

    private static String succeed(Object... args) {
        Run run = sporf(args);
        assertThat(run.status()).as(run.err()).isZero();
        return run.out();
    }

    private static void assertFails(Run run, int status, String cause) {
        assertThat(run.err()).contains(cause).hasLineCount(1);
        assertThat(run.status()).isEqualTo(status);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ECDSA-P256", "RSA-PSS", "ML-DSA-65"})
    void eachTypeSignsFiles(String type) throws IOException {
        String id = succeed("keygen", "--type", type, name).strip();
        assertThat(succeed("inspect", key)).contains(type, id).doesNotContain("PRIVATE");
        succeed("sign", "--key", key, file);
        assertThat(succeed("verify", "--key", pub, file)).contains(id);
        write("order.txt", "pay 99");
        assertFails(sporf("verify", "--key", pub, file), 1, "bad signature");
    }

    @Test
    void aPassphraseProtectsTheKey() throws IOException {
        succeed("keygen", "--passphrase-file", write("pass", "open sesame\n"), name);
        assertFails(sporf("sign", "--key", key, file), 2, "needs its passphrase");
        assertFails(sporf("sign", "--key", key, "--passphrase-env", "PATH", file), 2, "wrong passphrase");
        succeed("sign", "--key", key, "--passphrase-file", write("pass", "\uFEFFopen sesame\r\n\r\n"), file);
        succeed("verify", "--key", pub, file);
    }

    @Test
    void keygenWritesNothingAfterAMistake() throws IOException {
        assertFails(sporf("keygen", "--type", "dsa", name), 2, "ed25519, ecdsa-p256, rsa-pss, ml-dsa-65");
        assertFails(sporf("keygen", "--passphrase-file", write("pass", "\n"), name), 2, "one line");
        assertFails(sporf("keygen", "--passphrase-file", write("pass", "a\nb"), name), 2, "one line");
        assertFails(sporf("keygen", "--passphrase-env", "SPORF_TEST_UNSET", name), 2, "not set");
        assertFails(sporf("keygen", "--passphrase-env", "PATH", "--ask-passphrase", name), 2, "only one of");
        assertThat(key).doesNotExist();
        assertThat(pub).doesNotExist();
    }

    private Path ring(String status) throws IOException {
        String entry = "[build]\nstatus = " + status + "\nsenders = ci\n" + Files.readString(pub);
        return write("trusted.keys", "sporf-key-ring 1\n" + entry);
    }

    @Test
    void aKeyRingDecidesWhoIsTrusted() throws IOException {
        String id = succeed("keygen", name).strip();
        succeed("sign", "--key", key, file);
        assertThat(succeed("verify", "--key-ring", ring("retired"), "--sender", "ci", file))
                .contains("verified, key " + id + " (build, retired)");
        assertFails(
                sporf("verify", "--key-ring", ring("active"), "--sender", "bob", file), 1, "does not speak for bob");
        assertFails(sporf("verify", "--key-ring", ring("revoked"), file), 1, "revoked key " + id);
        assertFails(sporf("verify", "--key-ring", ring("revoked"), "--key", pub, file), 2, "either --key or");
        assertFails(sporf("verify", "--key", pub, "--sender", "ci", file), 2, "needs --key-ring");
        assertFails(sporf("verify", "--key-ring", ring("gone"), file), 2, "line 3");
        assertThat(succeed("inspect", ring("revoked"))).contains("key-ring", id, "revoked");
        assertFails(sporf("inspect", ring("gone")), 2, "line 3");
    }

    @Test
    void releaseAndEnrolmentKeysAreEd25519Only() throws IOException {
        succeed("keygen", "--type", "ecdsa-p256", name);
        succeed("keygen", dir.resolve("b"));
        Path goodPub = dir.resolve("b.pub");
        String origin = "https://shop.example";
        String release = "a release key must be Ed25519, not ECDSA-P256";
        String enrolment = "an enrolment key must be Ed25519, not ECDSA-P256";

        Path sums = write("sums", "ab".repeat(32) + "  app.jar\n");
        assertFails(
                sporf("policy", "create", "--origin", origin, "--enrolment-key", pub, "--sums", sums), 2, enrolment);
        String text = succeed("policy", "create", "--origin", origin, "--enrolment-key", goodPub, "--sums", sums);
        assertFails(sporf("inspect", write("edited.json", text.replace(base64(goodPub), base64(pub)))), 2, enrolment);

        Path policy = write("policy.json", text);
        assertFails(sporf("policy", "sign", policy, "--key", key, "--name=n", "--serial=1", "--days=1"), 2, release);
        byte[] signed = sporf(
                        "policy", "sign", policy, "--key", dir.resolve("b.key"), "--name=n", "--serial=1", "--days=1")
                .bytes();
        VerifyingKey p256 = VerifyingKey.fromPem(pub);
        assertThatThrownBy(() -> Policy.parseSigned(signed, p256)).hasMessage(release);
        assertThatThrownBy(() -> FetchedPolicy.of(URI.create(origin), p256, "n", dir))
                .hasMessage(release);
    }

    private static String base64(Path publicKey) throws IOException {
        return Base64.getEncoder()
                .encodeToString(VerifyingKey.fromPem(publicKey).toDer());
    }
}
