package dev.sporf.chat;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** People copy the sample. It is on the class path, where the compiler hides no internal package from it. */
class PublicApiTest {
    private static final Pattern INTERNAL = Pattern.compile("dev\\.sporf(\\.\\w+)*\\.internal\\.");

    @Test
    void theSampleNamesNoInternalType() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            sources = files.filter(Files::isRegularFile).toList();
        }
        assertThat(sources)
                .isNotEmpty()
                .allSatisfy(source ->
                        assertThat(Files.readAllLines(source)).as("%s", source).noneMatch(INTERNAL.asPredicate()));
    }

    @Test
    void anInternalTypeOfAnyModuleWouldBeFound() {
        assertThat(List.of("import dev.sporf.internal.codec.Json;", "dev.sporf.attest.internal.wire.Bytes.sha256()"))
                .allMatch(INTERNAL.asPredicate());
    }
}
