package dev.sporf.it.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.testing.Programs;
import dev.sporf.attest.testing.Swtpm;
import dev.sporf.it.release.Checkout.Example;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application with the module declaration of docs/reference/libraries.md, and no optional library, in a JVM of its own. */
class ModulePathTest {
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    @TempDir
    static Path build;

    private static String modulePath;

    @TempDir
    Path folder;

    @BeforeAll
    static void compile() throws IOException {
        String declaration = Checkout.examples("docs/reference/libraries.md")
                .filter(Example::isModule)
                .findFirst()
                .orElseThrow()
                .code();
        Set<Path> libraries = Modules.pathFor(Pattern.compile("requires (\\S+);")
                .matcher(declaration)
                .results()
                .map(requires -> requires.group(1))
                .toList());
        Path classes = build.resolve("classes");
        modulePath = libraries.stream().map(Path::toString).collect(joining(File.pathSeparator));
        List<String> arguments = List.of(
                "-p",
                modulePath,
                "-d",
                classes.toString(),
                Files.writeString(build.resolve("module-info.java"), declaration)
                        .toString(),
                Checkout.ROOT
                        .resolve("integration-tests/release/src/test/resources/outside/Shop.java")
                        .toString());
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, arguments.toArray(String[]::new)))
                .isZero();
        modulePath += File.pathSeparator + classes;
    }

    private Programs.Outcome run(String tpm, String classPath) throws IOException {
        return Programs.run(
                folder,
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-p",
                modulePath,
                "-cp",
                classPath,
                "-m",
                "shop/shop.Shop",
                tpm);
    }

    @Test
    void signsAndProvesWithNothingOnTheClassPath() throws IOException {
        assertThat(run("software", "none").succeeded())
                .contains(
                        "module: dev.sporf.servlet",
                        "delivered: hello",
                        "script: 200",
                        "page: ATTESTED",
                        "unfiltered: no proof");
    }

    @Test
    void aTpmNeedsItsLibraryOnTheClassPath() throws IOException {
        Path library = Modules.CLASS_PATH.stream()
                .filter(jar -> jar.getFileName().toString().startsWith("TSS.Java"))
                .findFirst()
                .orElseThrow();
        try (Swtpm tpm = new Swtpm(Files.createDirectory(folder.resolve("tpm")))) {
            assertThat(run(tpm.address(), library.toString()).succeeded()).contains("time: 200");

            Programs.Outcome without = run(tpm.address(), "none");
            assertThat(without.output()).contains("a TPM needs com.microsoft.azure:TSS.Java on the class path");
            assertThat(without.status()).isNotZero();
        }
    }
}
