package dev.sporf.cryptoserver.internal.server;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The samples in {@code version-1} must open for good. Never change them. */
class FilesTest {
    private static final List<String> FILES = List.of(Config.FILE, Rights.FILE);

    @TempDir
    Path dir;

    @BeforeEach
    void copySamples() throws IOException {
        for (String name : FILES) {
            try (InputStream sample = FilesTest.class.getResourceAsStream("/version-1/" + name)) {
                Files.copy(sample, dir.resolve(name));
            }
        }
    }

    private Map<String, Rights> read() throws IOException {
        return Rights.read(dir, Config.read(dir));
    }

    @Test
    void versionOneOpens() throws IOException {
        Config.TokenEntry token = new Config.TokenEntry(dir.resolve("hsm.cfg"), dir.resolve("hsm.pin"), true);
        assertThat(Config.read(dir))
                .isEqualTo(new Config(
                        "10.0.0.7",
                        9443,
                        64,
                        new Dispatcher.Settings(2048, 0.25, Duration.ofSeconds(3)),
                        Map.of(
                                "java", new Config.BackendEntry("jdk", 1, null),
                                "native", new Config.BackendEntry("corretto", 4, null),
                                "hsm", new Config.BackendEntry("pkcs11", 8, token)),
                        Map.of(
                                "orders", new Config.KeyEntry(true, null, null, "orders-2026"),
                                "www",
                                        new Config.KeyEntry(
                                                false, dir.resolve("www.key"), dir.resolve("www.pass"), ""))));
        Rights.Grant orders = new Rights.Grant(Set.of("heads", "merge"), List.of("orders", "eu.*", "sporf/kafka"));
        Rights.Grant www = new Rights.Grant(Set.of("sign", "rsa"), List.of());
        assertThat(read().values())
                .containsExactlyInAnyOrder(
                        new Rights("shop", Set.of(), Map.of("orders", orders)),
                        new Rights("front", Set.of("modexp", "rsa"), Map.of("www", www)));
    }

    @Test
    void aByteOrderMarkAndCrLfChangeNothing() throws IOException {
        List<Object> clean = List.of(Config.read(dir), read());
        for (String name : FILES) {
            Path file = dir.resolve(name);
            Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n\r\n"));
        }
        assertThat(List.of(Config.read(dir), read())).isEqualTo(clean);
    }

    @Test
    void aFileInUtf16ReadsTheSame() throws IOException {
        Config clean = Config.read(dir);
        Path file = dir.resolve(Config.FILE);
        Files.writeString(file, "\uFEFF" + Files.readString(file), UTF_16LE);
        assertThat(Config.read(dir)).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server.json | "version": 1   | "version": 2         | version must be 1
            server.json | "queue"        | "qeue"               | has the unknown member "qeue"
            server.json | "queue"        | "port"               | Duplicate field
            server.json | 0.25           | 25                   | check must be a number from 0 to 1
            server.json | "workers": 4   | "workers": 0         | backends.native.workers must be a whole number
            server.json | "batch"        | "both"               | keys.orders.use must be one of [batch, raw]
            server.json | "alias"        | "file": "k", "alias" | keys.orders has the unknown member "file"
            access.json | "heads"        | "sign"               | operations[0] must be one of [heads, merge]
            access.json | "sign"         | "heads"              | operations[0] must be one of [sign, rsa]
            access.json | sporf/kafka | sporf/*              | must name a reserved context in full
            access.json | eu.*           | *.eu                 | may have * only at its end
            access.json | "www"          | "mail"               | keys.mail is not a key in server.json
            """)
    void aMistakeIsNamed(String name, String right, String wrong, String message) throws IOException {
        Path file = dir.resolve(name);
        Files.writeString(file, Files.readString(file).replace(right, wrong));
        assertThatThrownBy(this::read).isInstanceOf(IOException.class).hasMessageContainingAll(name, message);
    }

    @Test
    void anEmptyDeepOrHugeFileIsRefused() throws IOException {
        for (String text : List.of("", "[".repeat(100_000), " ".repeat(1 << 20) + "{\"version\": 1}")) {
            Files.writeString(dir.resolve(Rights.FILE), text);
            assertThatThrownBy(this::read).isInstanceOf(IOException.class).hasMessageContaining(Rights.FILE);
        }
    }

    @Test
    void aMutantOpensOrNamesAFile() throws IOException {
        List<String> values =
                List.of("null", "[]", "{}", "\"\"", "-1", "1e99", "true", "\"\\u0000\"", "[[1]]", "\"*\"");
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 400; i++) {
            Path file = dir.resolve(FILES.get(i % 2));
            String sample = Files.readString(file);
            String[] tokens = sample.split("(?<=[:,\\[{])|(?=[:,\\]}])", -1);
            tokens[random.nextInt(tokens.length)] = values.get(random.nextInt(values.size()));
            Files.writeString(file, String.join("", tokens));
            try {
                read();
            } catch (IOException e) {
                assertThat(e).hasMessageStartingWith(dir.toString());
                refused++;
            }
            Files.writeString(file, sample);
        }
        assertThat(refused).isBetween(340, 399);
    }
}
