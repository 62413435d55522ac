package dev.sporf.cryptoserver;

import static java.math.BigInteger.TEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sporf.KeyRing;
import dev.sporf.SignQueue;
import dev.sporf.Verifier;
import dev.sporf.cryptoserver.CryptoserverException.Reason;
import dev.sporf.cryptoserver.internal.server.Server;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Signature;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as a process of its own, and other programs with it. */
class CommandTest {
    private static final String MAIN = "dev.sporf.cryptoserver.internal.server.Main";
    private static final Path SOFTHSM = Path.of("/usr/lib/softhsm/libsofthsm2.so");

    private final List<Process> processes = new ArrayList<>();

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Process start(String program, String arguments) throws IOException {
        Path inJdk = Path.of(System.getProperty("java.home"), "bin", program);
        List<String> command = new ArrayList<>(List.of(Files.exists(inJdk) ? inJdk.toString() : program));
        command.addAll(List.of(arguments.split(" ", -1)));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(dir.toFile()).redirectErrorStream(true);
        builder.environment().put("SOFTHSM2_CONF", dir.resolve("softhsm2.conf").toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    private String run(int status, String program, String arguments) throws Exception {
        Process process = start(program, arguments);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(status);
        return output;
    }

    private static String awaitAddress(Process server) throws IOException {
        StringBuilder output = new StringBuilder();
        for (String line; (line = server.inputReader(UTF_8).readLine()) != null; output.append(line + "\n")) {
            if (line.startsWith("ready: ")) {
                return line.substring("ready: ".length());
            }
        }
        throw new AssertionError(output);
    }

    @Test
    void killingAServerLeavesNoRequestUnanswered() throws Exception {
        Folder folder = Folder.init(dir);
        Process doomed = start("java", MAIN + " serve . --port 0");
        String address = awaitAddress(doomed);
        assertThat(address).startsWith("127.0.0.1:");
        BigInteger large = TEN.pow(1200).add(BigInteger.ONE);
        try (Server spare = folder.serve();
                CryptoClient alone = folder.client(address).build();
                CryptoClient two = folder.client(address, spare.address()).build()) {
            BigInteger root = two.rsa("raw", TEN).join();
            // Far more work than the calls below, so it is still under way at the kill.
            CompletableFuture<?> lost = alone.modPow(nCopies(1024, TEN), large, large);
            assertThat(alone.maxModulusBits().join()).isEqualTo(8192);
            List<CompletableFuture<BigInteger>> calls = new ArrayList<>();
            for (int i = 0; i < 30; i++) {
                calls.add(two.rsa("raw", TEN));
                if (i == 20) {
                    doomed.destroyForcibly();
                }
            }
            assertThat(calls).allMatch(call -> call.join().equals(root));
            Folder.assertFails(lost, Reason.UNAVAILABLE, address);
        }
    }

    @Test
    void aMissingNativeLibraryIsNamed() throws Exception {
        Folder.init(dir).set("server.json", "/backends", "fast", "{'type': 'corretto'}");
        // The provider then looks for its library outside its jar, and finds none, as on another platform.
        String noLibrary = "-Dcom.amazon.corretto.crypto.provider.useExternalLib=true ";
        assertThat(run(2, "java", noLibrary + MAIN + " serve . --port 0"))
                .contains("back end fast: the Amazon Corretto Crypto Provider")
                .doesNotContain("\tat ");
    }

    @Test
    void grpcurlNeedsOnlyTheTrialFiles() throws Exception {
        assumeInstalled("grpcurl");
        try (Server server = Folder.init(dir).serve()) {
            String tls = "-cacert ca.pem -cert client.pem -key client.key ";
            String service = "sporf.cryptoserver.v1.Cryptoserver";
            assertThat(run(0, "grpcurl", tls + server.address() + " list")).contains(service);
            assertThat(run(0, "grpcurl", tls + server.address() + " grpc.health.v1.Health/Check"))
                    .contains("\"SERVING\"");
            // 3^4 mod 7 = 4
            String data = "-d {\"bases\":[\"Aw==\"],\"exponent\":\"BA==\",\"modulus\":\"Bw==\"} ";
            assertThat(run(0, "grpcurl", tls + data + server.address() + " " + service + "/ModExp"))
                    .contains("\"BA==\"");
        }
    }

    @Test
    void keysStayInAToken() throws Exception {
        assumeTrue(Files.exists(SOFTHSM), "needs SoftHSM");
        assumeInstalled("softhsm2-util");
        Path tokens = Files.createDirectory(dir.resolve("tokens"));
        Files.writeString(dir.resolve("softhsm2.conf"), "directories.tokendir = " + tokens + "\n");
        Files.writeString(dir.resolve("hsm.pin"), "123456\n");
        Files.writeString(dir.resolve("hsm.cfg"), """
                name = hsm
                library = %s
                slotListIndex = 0
                attributes(generate, CKO_PRIVATE_KEY, *) = {
                  CKA_TOKEN = true
                  CKA_SENSITIVE = true
                  CKA_EXTRACTABLE = false
                }
                """.formatted(SOFTHSM));
        run(0, "softhsm2-util", "--init-token --free --label test --so-pin 654321 --pin 123456");
        String generate = "-genkeypair -keystore NONE -storetype PKCS11 -addprovider SunPKCS11 -providerarg hsm.cfg"
                + " -dname CN=test -storepass 123456";
        run(0, "keytool", generate + " -alias ec -keyalg EC -groupname secp256r1");
        run(0, "keytool", generate + " -alias rsa -keyalg RSA -keysize 2048");

        // The token is the only back end, so it is what does the work.
        Folder folder = Folder.init(dir);
        folder.set("server.json", "", "backends", """
                {'hsm': {'type': 'pkcs11', 'config': 'hsm.cfg', 'pinFile': 'hsm.pin', 'accelerator': true}}""");
        folder.addKey("batch", true, "'alias': 'ec'");
        folder.addKey("rsa", false, "'alias': 'rsa'");
        String address = awaitAddress(start("java", MAIN + " serve . --port 0"));
        try (CryptoClient client = folder.client(address).build();
                SignQueue queue =
                        SignQueue.builder(client.signingKey("batch"), "orders").build()) {
            Verifier verifier = Verifier.of(KeyRing.of(client.verifyingKey("batch")), "orders");
            verifier.verify(new byte[1], queue.submit(new byte[1]).join());
            List<byte[]> merged =
                    client.signMerged("batch", "orders", List.of(new byte[2])).join();
            verifier.verify(new byte[2], merged.get(0));

            assertThat(client.rsa("rsa", nCopies(8, TEN)).join()).hasSize(8);
            for (String algorithm : List.of("SHA256withRSA", "SHA384withRSAandMGF1")) {
                Signature signer = Signature.getInstance(algorithm, CryptoClient.provider());
                signer.initSign(client.privateKey("rsa"));
                signer.update(new byte[100_000]);
                assertThat(signer.sign()).hasSize(256);
            }
            RSAPrivateCrtKey own = (RSAPrivateCrtKey) folder.privateKey("raw", "RSA");
            BigInteger root = TEN.modPow(own.getPrivateExponent(), own.getModulus());
            assertThat(client.rsa(own, TEN).join()).isEqualTo(root);
            assertThat(client.rsa("raw", TEN).join()).isEqualTo(root);
            Folder.assertFails(client.modPow(TEN, TEN, TEN), Reason.UNAVAILABLE, "no back end for the operation");
        }
    }

    private static void assumeInstalled(String program) {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))),
                "needs " + program);
    }
}
