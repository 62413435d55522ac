package dev.sporf.attest.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs other programs. A test that needs one which is not installed is skipped. */
public final class Programs {
    private Programs() {}

    public record Outcome(int status, String output) {
        public String succeeded() {
            assertThat(status).as(output).isZero();
            return output;
        }
    }

    public static Path require(String name) {
        Optional<Path> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH") + File.pathSeparator + "/usr/sbin")
                .map(folder -> Path.of(folder).resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), name + " is not installed");
        return found.orElseThrow();
    }

    /** Arguments may be paths or numbers as well as strings. */
    public static ProcessBuilder command(Path folder, Object... command) {
        String[] words = Arrays.stream(command).map(String::valueOf).toArray(String[]::new);
        words[0] = require(words[0]).toString();
        return new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true);
    }

    public static Outcome run(Path folder, Object... command) throws IOException {
        return run(folder, Map.of(), command);
    }

    public static Outcome run(Path folder, Map<String, String> environment, Object... command) throws IOException {
        ProcessBuilder builder = command(folder, command);
        builder.environment().putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Outcome(process.onExit().join().exitValue(), output);
    }
}
