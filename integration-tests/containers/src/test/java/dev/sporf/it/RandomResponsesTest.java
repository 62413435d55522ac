package dev.sporf.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each generated response verifies, and shows the lines that the same container sends without the filter. For a longer
 * search, set {@code sporf.responses} to their number.
 */
class RandomResponsesTest {
    private static final int COUNT = Integer.getInteger("sporf.responses", 150);
    private static final String NOT_THE_APPLICATIONS = "date|server|connection|transfer-encoding|content-length";

    private record Sample(RandomResponse response, URI url, int status, Map<String, List<String>> lines) {}

    private static final List<Sample> SAMPLES = new ArrayList<>();

    private static TestSite filtered;

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        filtered = TestSite.filtered(scratch, Map.of());
        TestSite bare = TestSite.bare(scratch);
        try {
            for (int seed = 0; seed < COUNT; seed++) {
                RandomResponse response = new RandomResponse(seed);
                HttpResponse<byte[]> plain = Client.plain(response.method(), bare.serve("r" + seed, response));
                URI url = filtered.serve("r" + seed, response);
                SAMPLES.add(new Sample(
                        response, url, plain.statusCode(), plain.headers().map()));
            }
        } finally {
            bare.stop();
        }
    }

    @AfterAll
    static void stop() throws Exception {
        filtered.stop();
    }

    @ParameterizedTest
    @EnumSource
    void theJavaClientShowsEachLine(HttpClient.Version version) throws Exception {
        HttpClient http = HttpClient.newBuilder().version(version).build();
        // The first request upgrades the connection.
        URI first = filtered.serve("first", c -> c.write("hello"));
        assertThat(http.send(Client.request("GET", first).build(), HttpResponse.BodyHandlers.discarding())
                        .version())
                .isEqualTo(version);
        SporfClient client = SporfClient.builder(Policy.read(filtered.policy()))
                .httpClient(http)
                .followRedirects(false)
                .build();
        SoftAssertions each = new SoftAssertions();
        for (Sample sample : samples(version)) {
            try {
                VerifiedResponse<byte[]> verified = client.send(
                        Client.request(sample.response.method(), sample.url).build());
                each.assertThat(comparable(verified.headers().map(), verified.statusCode()))
                        .as("%s %s", sample.url, sample.response)
                        .isEqualTo(comparable(sample.lines, sample.status));
            } catch (IOException e) {
                each.fail("%s %s: %s", sample.url, sample.response, e);
            }
        }
        each.assertAll();
    }

    @ParameterizedTest
    @EnumSource
    void nodesClientShowsEachField(HttpClient.Version version, @TempDir Path folder) throws Exception {
        List<Sample> samples = samples(version);
        Path requests = Files.write(
                folder.resolve("requests"),
                samples.stream()
                        .map(each -> each.response.method() + " " + each.url)
                        .toList());
        Path scripts = Path.of(System.getProperty("sporf.root"), "integration-tests/containers/src/test/js");
        List<String> outcomes = Programs.run(
                        scripts, "node", "--no-warnings", "fields.js", filtered.policy(), version, requests)
                .succeeded()
                .lines()
                .toList();

        assertThat(outcomes).hasSameSizeAs(samples);
        SoftAssertions each = new SoftAssertions();
        for (int i = 0; i < samples.size(); i++) {
            Sample sample = samples.get(i);
            String outcome = outcomes.get(i);
            each.assertThat(outcome.startsWith("?") ? joined(comparable(parse(outcome), sample.status)) : outcome)
                    .as("%s %s", sample.url, sample.response)
                    .isEqualTo(joined(comparable(sample.lines, sample.status)));
        }
        each.assertAll();
    }

    /** Over HTTP/2, with or without the filter, Tomcat cannot send a character past ISO-8859-1, and Tomcat 11 never ends an async HEAD. */
    private static List<Sample> samples(HttpClient.Version version) {
        boolean isLimited = version == HttpClient.Version.HTTP_2 && !Container.isJetty();
        return SAMPLES.stream()
                .filter(sample -> !isLimited
                        || (ISO_8859_1.newEncoder().canEncode(sample.response.toString())
                                && !sample.response.toString().matches("(?s)HEAD.*async")))
                .toList();
    }

    private static Map<String, List<String>> comparable(Map<String, List<String>> fields, int status) {
        Map<String, List<String>> kept = new TreeMap<>();
        fields.forEach((name, lines) -> kept.put(
                name.toLowerCase(Locale.ROOT),
                lines.stream()
                        .map(line -> line.replaceAll("\\p{Cntrl}", " ").trim())
                        // Tomcat sends a cookie in UTF-8 over HTTP/1.1 alone.
                        .map(line -> line.replace("Ã¨", "è").replace("Ã©", "é").replace("Â", ""))
                        .map(line -> line.replaceFirst("JSESSIONID=[^;]*", "JSESSIONID="))
                        .toList()));
        kept.keySet().removeIf(name -> name.matches(NOT_THE_APPLICATIONS));
        if (status == 204) {
            // They describe a body, and some servers drop them.
            kept.keySet().removeAll(List.of("content-type", "content-language", "last-modified"));
        }
        return kept;
    }

    /** JavaScript's {@code Headers} joins a field's lines. */
    private static String joined(Map<String, List<String>> fields) {
        Map<String, String> values = new TreeMap<>();
        fields.forEach(
                (name, lines) -> values.put(name, String.join(", ", lines).trim()));
        return values.toString();
    }

    private static Map<String, List<String>> parse(String query) {
        Map<String, List<String>> fields = new TreeMap<>();
        Arrays.stream(query.substring(1).split("&"))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> URLDecoder.decode(pair, StandardCharsets.UTF_8).split("=", 2))
                .forEach(pair -> fields.computeIfAbsent(pair[0], name -> new ArrayList<>())
                        .add(pair[1]));
        return fields;
    }
}
