package dev.sporf.cli;

import static dev.sporf.cli.Run.sporf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code sporf fetch --stream}, against the real prover. */
class FetchStreamTest {
    private static final String FIRST = "data: 1\n\n";
    private static final String BOTH = FIRST + "data: 2\n\n";

    @TempDir
    Path folder;

    private Shop shop;
    private Path policy;
    private Path kept;

    @BeforeEach
    void start() throws IOException {
        shop = new Shop(folder);
        policy = folder.resolve("policy.json");
        kept = folder.resolve("kept.json");
        String server = shop.origin() + "/";
        Run created = sporf(
                "policy",
                "create",
                "--server",
                server,
                "--key",
                shop.keyFile,
                "--software",
                "--own-clock",
                "--out",
                policy);
        assertThat(created.status()).as(created.err()).isZero();
    }

    @AfterEach
    void stop() {
        shop.close();
    }

    private Run stream(String path, Object... options) {
        return sporf(Stream.concat(
                        Stream.of("fetch", "--stream", shop.origin() + path, "--policy", policy),
                        Arrays.stream(options))
                .toArray());
    }

    @Test
    void printsAStreamAndSavesEvidenceThatVerifiesOffline() throws IOException {
        Run run = stream("/events", "--save", kept, "-i");
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out()).contains("content-type: text/event-stream\n").endsWith("\n\n" + BOTH);
        assertThat(run.err()).contains("18 of the 18 bytes printed are attested", "status 200: ATTESTED");

        shop.close();
        Run verified = sporf("verify", "--policy", policy, "--body", kept);
        assertThat(verified.out()).isEqualTo(BOTH);
        assertThat(verified.err()).contains("ATTESTED").doesNotContain("not covered");
        JsonNode inspected = new ObjectMapper().readTree(sporf("inspect", kept).out());
        assertThat(inspected.get("stream")).hasToString("{\"chunks\":3,\"first\":0,\"last\":2}");
    }

    /** Ctrl-C also ends the program that reads the output. */
    static final class InAPipeline {
        public static void main(String[] args) {
            Runtime.getRuntime().addShutdownHook(new Thread(System.out::close));
            Sporf.main(args);
        }
    }

    @Test
    void savesEvidenceWhenItIsStoppedTogetherWithItsReader() throws Exception {
        String url = shop.origin() + "/events?endless";
        Object[] args = {"fetch", "--stream", url, "--policy", policy, "--level", "signed", "--save", kept};
        Path log = folder.resolve("log");
        Process fetch = Run.inJvm("64m", InAPipeline.class, args)
                .redirectError(log.toFile())
                .start();
        try {
            fetch.getInputStream().skipNBytes(2L * FIRST.length());
            fetch.toHandle().destroy();
            fetch.waitFor();
        } finally {
            fetch.destroyForcibly();
        }
        assertThat(sporf("verify", "--policy", policy, "--body", kept).out())
                .as(Files.readString(log))
                .startsWith(FIRST);
        assertThat(Files.readString(log)).containsOnlyOnce("bytes printed are attested");
    }

    @Test
    void stopsWhereAStreamFails() {
        Run changed = stream("/events?changed", "--level", "signed", "--save", kept);
        assertThat(changed.status()).isEqualTo(1);
        assertThat(changed.out()).isEqualTo(FIRST);
        assertThat(changed.err()).contains("of the 9 bytes printed are attested", "sporf: body changed: chunk 1");
        assertThat(kept).doesNotExist();

        Run cut = stream("/events?cut");
        assertThat(cut.status()).isEqualTo(1);
        assertThat(cut.out()).isEqualTo(FIRST);
        assertThat(cut.err()).contains("9 of the 9 bytes", "sporf: cut off");

        Run reported = stream("/events?changed", "--report-only");
        assertThat(reported.status()).isEqualTo(1);
        assertThat(reported.out()).isEqualTo(FIRST + "data: 3\n\n");
    }

    @Test
    void takesAResponseThatIsNoStream() {
        assertThat(stream("/order", "--save", kept).out()).isEqualTo(Shop.BODY);
        assertThat(sporf("verify", "--policy", policy, "--body", kept).out()).isEqualTo(Shop.BODY);

        Run tampered = stream("/tampered");
        assertThat(tampered.status()).isEqualTo(1);
        assertThat(tampered.out()).isEmpty();
        assertThat(stream("/order", "--out", kept).status()).isEqualTo(2);
    }
}
