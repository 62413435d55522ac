package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the program that opens each guide, as a reader would: from one source file, in an empty folder. */
class ManualTest {
    @ParameterizedTest
    @CsvSource({"messages, true", "keys, true", "channels, 'Hello|1 message, 1 signature check'"})
    void theOpeningExampleRuns(String guide, String lines, @TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of(System.getProperty("sporf.root"), "docs/guides", guide + ".md"));
        Files.writeString(
                folder.resolve("Example.java"), page.split("```java\n", -1)[1].split("```", -1)[0]);
        Path output = folder.resolve("output");
        Process run = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "Example.java")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            int status = run.waitFor();
            assertThat(String.join("|", Files.readAllLines(output))).isEqualTo(lines);
            assertThat(status).isZero();
        } finally {
            run.destroyForcibly();
        }
    }
}
