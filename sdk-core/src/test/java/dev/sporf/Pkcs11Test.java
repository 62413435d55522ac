package dev.sporf;

import static dev.sporf.KeyChecks.CONTEXT;
import static dev.sporf.KeyChecks.assertSigns;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys that are made inside SoftHSM. They are used in a second JVM, since SoftHSM is set up by a variable. */
class Pkcs11Test {
    private static final Path LIBRARY = Path.of("/usr/lib/softhsm/libsofthsm2.so");
    private static final String PIN = "123456";

    @TempDir
    Path dir;

    private String run(String program, String arguments, String... more) throws Exception {
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(List.of(arguments.split(" ", -1)));
        command.addAll(List.of(more));
        ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
        builder.environment().put("SOFTHSM2_CONF", dir.resolve("softhsm2.conf").toString());
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
        return KeyChecks.run(builder);
    }

    private static String jdk(String tool) {
        return Path.of(System.getProperty("java.home"), "bin", tool).toString();
    }

    @Test
    void keysInATokenSign() throws Exception {
        assumeTrue(Files.exists(LIBRARY), "needs SoftHSM");
        Path tokens = Files.createDirectory(dir.resolve("tokens"));
        Files.writeString(dir.resolve("softhsm2.conf"), "directories.tokendir = " + tokens + "\n");
        Files.writeString(dir.resolve("hsm.cfg"), """
                name = hsm
                library = %s
                slotListIndex = 0
                attributes(generate, CKO_PRIVATE_KEY, *) = {
                  CKA_TOKEN = true
                  CKA_SENSITIVE = true
                  CKA_EXTRACTABLE = false
                }
                """.formatted(LIBRARY));
        run("softhsm2-util", "--init-token --free --label test --so-pin 654321 --pin " + PIN);
        String generate = "-genkeypair -keystore NONE -storetype PKCS11 -addprovider SunPKCS11 -providerarg hsm.cfg"
                + " -dname CN=test -storepass " + PIN;
        run(jdk("keytool"), generate + " -alias ec -keyalg EC -groupname secp256r1");
        run(jdk("keytool"), generate + " -alias rsa -keyalg RSA -keysize 2048");

        assertThat(run(jdk("java"), "-cp", System.getProperty("java.class.path"), User.class.getName()))
                .contains("signed with ECDSA-P256", "signed with RSA-PSS");
    }

    @Test
    void aMissingLibraryIsNamed() throws IOException {
        Path library = dir.resolve("absent.so");
        Path settings = Files.writeString(dir.resolve("hsm.cfg"), "name = hsm\nlibrary = \"" + library + "\"\n");
        assertThatThrownBy(() -> SigningKey.fromPkcs11(settings, "ec", PIN.toCharArray()))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(settings.toString(), "absent.so");
    }

    static final class User {
        private User() {}

        public static void main(String[] args) throws Exception {
            Path settings = Path.of("hsm.cfg");
            assertThatThrownBy(() -> SigningKey.fromPkcs11(settings, "ec", "000000".toCharArray()))
                    .hasMessageContaining("CKR_PIN_INCORRECT");
            assertThatThrownBy(() -> SigningKey.fromPkcs11(settings, "absent", PIN.toCharArray()))
                    .hasMessageContaining("found [ec, rsa]");
            for (String alias : List.of("ec", "rsa")) {
                SigningKey key = SigningKey.fromPkcs11(settings, alias, PIN.toCharArray());
                assertSigns(key, key.verifyingKey());
                signManyAtOnce(key);
                System.out.println("signed with " + key.verifyingKey().algorithm());
            }
        }

        private static void signManyAtOnce(SigningKey key) throws VerificationException {
            List<CompletableFuture<byte[]>> signatures = new ArrayList<>();
            try (SignQueue queue =
                    SignQueue.builder(key, CONTEXT).scheme(Scheme.SIMPLE).build()) {
                for (int i = 0; i < 20; i++) {
                    signatures.add(queue.submit(new byte[i]));
                }
            }
            for (int i = 0; i < signatures.size(); i++) {
                Verifier.of(KeyRing.of(key.verifyingKey()), CONTEXT)
                        .verify(new byte[i], signatures.get(i).join());
            }
        }
    }
}
