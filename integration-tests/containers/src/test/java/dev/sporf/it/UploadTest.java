package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.net.http.HttpClient.Version.HTTP_1_1;
import static java.net.http.HttpClient.Version.HTTP_2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.it.UploadCases.Upload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** However a body is sent and read, the application sees what it would without the filter, and the proof covers it all. */
class UploadTest {
    private static final int MAX_ATTEMPTS = 20;
    private static final Map<Version, HttpClient> HTTP = new EnumMap<>(Version.class);
    private static final Map<Version, SporfClient> CLIENTS = new EnumMap<>(Version.class);

    private static TestSite bare;
    private static TestSite filtered;
    private static TamperingRelay relay;

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        bare = TestSite.bare(scratch);
        filtered = TestSite.filtered(scratch, Map.of("hold-millis", "60000"));
        filtered.serve("connect", c -> {});
        relay = new TamperingRelay(filtered.url("").getPort());
        for (Version version : Version.values()) {
            HttpClient http = HttpClient.newBuilder().version(version).build();
            HTTP.put(version, http);
            CLIENTS.put(
                    version,
                    SporfClient.builder(Policy.read(filtered.policy()))
                            .httpClient(http)
                            .followRedirects(false)
                            .build());
        }
    }

    @AfterAll
    static void stop() throws Exception {
        relay.close();
        bare.stop();
        filtered.stop();
    }

    static List<Arguments> uploads() throws IOException {
        List<Arguments> all = new ArrayList<>();
        for (Upload upload : UploadCases.all()) {
            for (Version version : List.of(HTTP_1_1, HTTP_2)) {
                all.add(Arguments.of(upload, version, true));
                all.add(Arguments.of(upload, version, false));
            }
        }
        return all;
    }

    @ParameterizedTest(name = "{0}, {1}, length declared: {2}")
    @MethodSource("uploads")
    void aBodyIsCoveredAndUnchanged(Upload upload, Version version, boolean declared) throws Exception {
        String name = upload.name().replaceAll("\\W", "") + version + declared;
        BodyPublisher body = declared
                ? BodyPublishers.ofByteArray(upload.body())
                : BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(upload.body()));
        URI url = filtered.serve(name, upload.handler());

        VerifiedResponse<byte[]> proved = CLIENTS.get(version).send(post(version, url, body, upload.headers()));

        assertThat(proved.verdict().level()).isEqualTo(upload.late() ? Level.ATTESTED : Level.SIGNED);
        assertThat(proved.verdict().uncovered()).isEmpty();
        assertThat(proved.statusCode() + new String(proved.body(), UTF_8) + filtered.notes(name))
                .isEqualTo(withoutFilter(name, upload, body));
        assertRejected(
                upload.late() ? Cause.BODY_CHANGED : Cause.WRONG_REQUEST,
                () -> CLIENTS.get(version).send(post(version, relay.to(url), body, upload.headers())));
    }

    /** A container may cut off a client whose body was not read. Over HTTP/2, JDK 17's client can hang on that. */
    private static String withoutFilter(String name, Upload upload, BodyPublisher body) throws Exception {
        for (int attempt = 1; ; attempt++) {
            URI url = bare.serve(name + attempt, upload.handler());
            try {
                HttpResponse<String> response =
                        Client.HTTP.send(post(HTTP_1_1, url, body, upload.headers()), BodyHandlers.ofString(UTF_8));
                return response.statusCode() + response.body() + bare.notes(name + attempt);
            } catch (IOException cutOff) {
                if (attempt == MAX_ATTEMPTS) {
                    throw cutOff;
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGetIsFoundToHaveNoBody(Version version) throws Exception {
        URI url = filtered.serve("public", c -> {
            c.response().setHeader("Cache-Control", "public, max-age=60");
            c.response().setContentType("text/event-stream");
            c.response().flushBuffer();
        });
        HttpRequest get = connect(version, url)
                .headers("Sporf-Request", "v=2, body", "Sporf-Salt", RawUpload.SECRET)
                .build();

        assertThat(HTTP.get(version)
                        .send(get, BodyHandlers.discarding())
                        .headers()
                        .firstValue("Sporf-Proof"))
                .get()
                .asString()
                .contains("tag=\"sporf-public\"")
                .doesNotContain("sporf-received");
    }

    @ParameterizedTest
    @EnumSource
    void aGetWithABodyIsNotPublic(Version version) throws Exception {
        URI url = filtered.serve("search", c -> {
            c.response().setHeader("Cache-Control", "public, max-age=60");
            c.write(c.request().getInputStream().readAllBytes());
        });
        BodyPublisher body =
                BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(UploadCases.MARK.getBytes(UTF_8)));
        SporfClient client = CLIENTS.get(version);

        VerifiedResponse<byte[]> proved =
                client.send(connect(version, url).method("GET", body).build());

        assertThat(proved.body()).asString().isEqualTo(UploadCases.MARK);
        assertThat(proved.verdict().uncovered()).isEmpty();
        assertRejected(
                Cause.WRONG_REQUEST,
                () -> client.send(
                        connect(version, relay.to(url)).method("GET", body).build()));
    }

    @ParameterizedTest
    @EnumSource
    void anUploadOfManyBlocksIsCovered(Version version) throws Exception {
        upload(version, 20);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("huge")
    void anUploadOfFiveTimesTheHeapIsCovered(Version version) throws Exception {
        assertThat(Runtime.getRuntime().maxMemory()).isLessThan(200L << 20);
        upload(version, 1024);
    }

    /** The mark comes last. */
    private static void upload(Version version, int mebibytes) throws Exception {
        byte[] block = Call.bytes(1 << 20);
        List<byte[]> pieces = Stream.concat(
                        Collections.nCopies(mebibytes, block).stream(), Stream.of(UploadCases.MARK.getBytes(UTF_8)))
                .toList();
        BodyPublisher body = BodyPublishers.ofInputStream(() -> join(pieces));
        URI url =
                filtered.serve("large", c -> c.write(UploadCases.sum(c.request().getInputStream())));

        VerifiedResponse<byte[]> proved = CLIENTS.get(version).send(post(version, url, body, List.of()));

        assertThat(proved.body()).asString().isEqualTo(UploadCases.sum(join(pieces)));
        assertThat(proved.verdict().uncovered()).isEmpty();
        assertRejected(
                Cause.WRONG_REQUEST, () -> CLIENTS.get(version).send(post(version, relay.to(url), body, List.of())));
    }

    private static InputStream join(List<byte[]> pieces) {
        return new SequenceInputStream(Collections.enumeration(
                pieces.stream().map(ByteArrayInputStream::new).toList()));
    }

    /** Only a request with no body can upgrade a connection, and an upload that was cut off may have closed the last. */
    private static HttpRequest.Builder connect(Version version, URI url) throws Exception {
        if (version == HTTP_2) {
            HttpRequest first = HttpRequest.newBuilder(url.resolve("connect")).build();
            assertThat(HTTP.get(version).send(first, BodyHandlers.discarding()).version())
                    .isEqualTo(version);
        }
        return HttpRequest.newBuilder(url);
    }

    private static HttpRequest post(Version version, URI url, BodyPublisher body, List<String> headers)
            throws Exception {
        HttpRequest.Builder request = connect(version, url).POST(body).timeout(Duration.ofMinutes(5));
        return (headers.isEmpty() ? request : request.headers(headers.toArray(String[]::new))).build();
    }
}
