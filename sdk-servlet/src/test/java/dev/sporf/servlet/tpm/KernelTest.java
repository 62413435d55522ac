package dev.sporf.servlet.tpm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.attest.testing.Swtpm;
import dev.sporf.internal.codec.Json;
import dev.sporf.prover.internal.tpm.KeyType;
import dev.sporf.prover.internal.tpm.TpmAddress;
import dev.sporf.prover.internal.tpm.TpmClient;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Boots Linux with IMA under QEMU, with the files in deploy/linux-tpm/ and the filter inside. The policy comes from the disk's
 * files, not from what the server says. docs/contributing/README.md has the command that runs this.
 */
@Tag("kernel")
class KernelTest {
    private static final Pattern PCR = Pattern.compile("PCR (\\d) (\\p{XDigit}{64})");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void attestsAnUnprivilegedServerAndNamesWhatIsNotApproved(@TempDir Path folder) throws Exception {
        assertThat(System.getProperty("sporf.guest"))
                .as("the property sporf.guest")
                .isNotNull();
        GuestImage image = new GuestImage(folder, Path.of(System.getProperty("sporf.guest")));
        Path tpm = folder.resolve("tpm");
        PublicKey key = attestationKey(tpm);

        SporfClient client;
        try (Guest guest = new Guest(image, tpm)) {
            client = SporfClient.builder(policy(key, image, guest.await(GuestServer.READY)))
                    .timeout(PATIENCE)
                    .build();
            VerifiedResponse<byte[]> response = fetch(client, guest);
            assertThat(response.verdict().level()).isEqualTo(Level.ATTESTED);
            assertThat(response.verdict().softwareAttester()).isFalse();
            assertThat(new String(response.body(), UTF_8))
                    .as("the server's user")
                    .isEqualTo("sporf");

            guest.run("cp /bin/busybox /run/true && echo >>/run/true && /run/true");
            assertRejected(client, guest, "/run/true");
        }

        image.swap("/opt/app/app.jar");
        try (Guest guest = new Guest(image, tpm)) {
            guest.await(GuestServer.READY);
            assertRejected(client, guest, "/opt/app/app.jar");
            guest.run("grep /opt/app/app.jar /sys/kernel/security/ima/ascii_runtime_measurements");
        }
    }

    private static PublicKey attestationKey(Path state) throws IOException {
        try (Swtpm swtpm = new Swtpm(state);
                TpmClient tpm = TpmAddress.parse(swtpm.address()).connect(KeyType.P256, PATIENCE)) {
            return tpm.attestationKey().key();
        }
    }

    private static Policy policy(PublicKey key, GuestImage image, String console) throws IOException {
        ObjectNode policy = Json.newDocument("policy").put("maxAgeSeconds", 600);
        ObjectNode server = policy.putArray("servers")
                .addObject()
                .put("role", "web")
                .put("attester", "tpm")
                .put("ownClock", true);
        server.putArray("origins").add("http://127.0.0.1:*");
        server.putArray("keys").add(key.getEncoded());
        ObjectNode boot = server.putArray("bootStates").addObject();
        PCR.matcher(console).results().forEach(pcr -> boot.put(pcr.group(1), pcr.group(2)));
        ObjectNode logs = server.putObject("logs");
        logs.putObject("ima");
        logs.putObject("app");
        ObjectNode files = server.putObject("files");
        image.digests().forEach(files::put);
        return Policy.parse(Json.toBytes(policy));
    }

    private static VerifiedResponse<byte[]> fetch(SporfClient client, Guest guest) throws Exception {
        return client.send(HttpRequest.newBuilder(guest.url("/")).build(), Level.ATTESTED);
    }

    private static void assertRejected(SporfClient client, Guest guest, String path) {
        assertThatExceptionOfType(RejectedException.class)
                .isThrownBy(() -> fetch(client, guest))
                .satisfies(rejection -> {
                    assertThat(rejection.reason()).as(rejection.getMessage()).isEqualTo(Cause.UNAPPROVED_SOFTWARE);
                    assertThat(rejection.path()).as(rejection.getMessage()).hasValue(path);
                });
    }
}
