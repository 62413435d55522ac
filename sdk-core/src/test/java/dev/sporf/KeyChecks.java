package dev.sporf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the tests of keys share. */
final class KeyChecks {
    static final String CONTEXT = "orders";
    static final byte[] MESSAGE = "pay 10".getBytes(UTF_8);

    private KeyChecks() {}

    static Signed sign(SigningKey key) {
        CompletableFuture<byte[]> signature;
        try (SignQueue queue = SignQueue.builder(key, CONTEXT).manual().build()) {
            signature = queue.submit(MESSAGE);
        }
        return new Signed(MESSAGE, signature.join());
    }

    /** A message that {@code key} signs verifies under {@code publicKey}, and another in its place does not. */
    static void assertSigns(SigningKey key, VerifyingKey publicKey) {
        Verifier verifier = Verifier.of(KeyRing.of(publicKey), CONTEXT);
        Signed signed = sign(key);
        assertThat(signed.verdict(verifier)).isEqualTo("OK");
        assertThat(new Signed(new byte[1], signed.signature()).verdict(verifier))
                .isEqualTo("BAD_SIGNATURE");
    }

    /** Runs openssl in {@code dir} with arguments that have no spaces. Skips the test if it is not installed. */
    static void openssl(Path dir, String arguments) throws IOException, InterruptedException {
        run(new ProcessBuilder(List.of(("openssl " + arguments).split(" +", -1))).directory(dir.toFile()));
    }

    /** Returns the output of a program that must succeed. */
    static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process;
        try {
            process = command.redirectErrorStream(true).start();
        } catch (IOException e) {
            return abort("needs " + command.command().get(0));
        }
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
