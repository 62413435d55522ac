package dev.sporf.prover.internal.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.internal.policy.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class ReplacedFilesTest {
    @TempDir
    Path folder;

    @Test
    void aLinkThatWasTurnedToAnOldFileIsRefused() throws IOException {
        Path home = Path.of(System.getProperty("java.home"));
        ReplacedFiles.refuseChanged(List.of(home.resolve("release")));

        Path current = Files.createSymbolicLink(folder.resolve("current"), home);
        assertThatIOException()
                .isThrownBy(() -> ReplacedFiles.refuseChanged(List.of(current.resolve("release"))))
                .withMessageStartingWith(current + " changed after this JVM began");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "replaced", "moved with its folder"})
    void aJarThatIsStillOpenIsMeasured(String fate) throws IOException {
        Path lib = Files.createDirectory(folder.resolve("lib"));
        Path jar = Files.writeString(lib.resolve("running.jar"), "unapproved");
        Digest running = NamedDigest.sha256(jar);
        try (InputStream unused = Files.newInputStream(jar)) {
            assertThat(ReplacedFiles.stillOpen(List.of(jar))).isEmpty();
            if (fate.startsWith("moved")) {
                Files.move(lib, folder.resolve("lib.old"));
                Files.createDirectory(lib);
            } else {
                Files.delete(jar);
            }
            if (!fate.equals("deleted")) {
                Files.writeString(jar, "approved");
            }
            assertThat(ReplacedFiles.stillOpen(List.of(jar))).singleElement().satisfies(open -> {
                assertThat(open.name()).contains("running.jar");
                assertThat(open.digest()).isEqualTo(running);
            });
        }
    }
}
