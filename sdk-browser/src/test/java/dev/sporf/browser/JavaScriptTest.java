package dev.sporf.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each file of node:test tests. They need Node 20 or later, and no package. */
final class JavaScriptTest {
    private static final Path TESTS = Path.of(System.getProperty("sporf.root"), "sdk-browser/src/test/js");
    private static final boolean HAS_NODE = hasNode();

    static Stream<String> files() throws IOException {
        try (Stream<Path> files = Files.list(TESTS)) {
            return files
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".test.js"))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("files")
    void passes(String file, @TempDir Path scratch) throws Exception {
        assumeTrue(HAS_NODE, "Node 20 or later is not installed");
        Path report = scratch.resolve("report.txt");
        ProcessBuilder node = new ProcessBuilder("node", "--test-reporter=tap", file)
                .directory(TESTS.toFile())
                .redirectErrorStream(true)
                .redirectOutput(report.toFile());
        int status = run(node);
        String output = Files.readString(report);
        assertThat(status).as(output).isZero();
        assertThat(output).containsPattern("# pass [1-9]").contains("# skipped 0");
    }

    private static boolean hasNode() {
        try {
            return run(new ProcessBuilder("node", "-e", "process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)"))
                    == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static int run(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = builder.start();
        try {
            return process.waitFor();
        } finally {
            process.destroyForcibly();
        }
    }
}
