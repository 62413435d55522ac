package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Verdict;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each case with and without the filter, compares all that client and application see, and checks the proof. */
class TransparencyTest {
    /** Checked at the end, so that the cases share their quotes. */
    private static final Map<String, CompletableFuture<Verdict>> FOLLOW_UPS = new LinkedHashMap<>();

    private static TestSite bare;
    private static TestSite filtered;

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        bare = TestSite.bare(scratch);
        // With so long a hold, no case depends on the machine's speed.
        filtered = TestSite.filtered(scratch, Map.of("hold-millis", "60000"));
    }

    @AfterAll
    static void everyProofIsAttestedAndEveryBufferReturned() throws Exception {
        try {
            FOLLOW_UPS.forEach((name, verdict) -> assertThat(verdict.thenApply(Verdict::level))
                    .as(name)
                    .succeedsWithin(Duration.ofMinutes(1))
                    .isEqualTo(Level.ATTESTED));
            assertThat(filtered.filter().stats().bufferedBytes()).isZero();
        } finally {
            bare.stop();
            filtered.stop();
        }
    }

    static Stream<Case> cases() {
        return Stream.of(BodyCases.all(), HeaderCases.all(), DispatchCases.all())
                .flatMap(Function.identity());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void isTheSameAndVerifies(Case each) throws Exception {
        String[] range = each.name().equals("status-206") ? new String[] {"Range", "bytes=0-3"} : new String[0];
        HttpResponse<byte[]> expected = Client.plain(each.method(), bare.serve(each.name(), each.handler()), range);
        Client.Fetched actual =
                filtered.client().send(each.method(), filtered.serve(each.name(), each.handler()), range);

        assertThat(actual.status()).as("%s: status", each).isEqualTo(expected.statusCode());
        assertThat(Arrays.mismatch(text(actual.body(), filtered), text(expected.body(), bare)))
                .as("%s: the first byte that differs", each)
                .isEqualTo(-1);
        assertThat(headers(actual.response())).as("%s: headers", each).isEqualTo(headers(expected));
        assertThat(filtered.notes(each.name())).as("%s: notes", each).isEqualTo(bare.notes(each.name()));

        assertThat(actual.form()).as("%s: proof", each).isEqualTo(each.proof());
        if (each.proof() == Case.Proof.NONE) {
            assertThat(actual.response().headers().map()).doesNotContainKeys("X-Attest-URL", "Sporf-Digest");
            assertRejected(Cause.NO_PROOF, actual::verify);
        } else {
            FOLLOW_UPS.put(each.name(), actual.begin(each.proof()).attested());
        }
    }

    /** Jetty's own error page shows the URL, and the two ports differ. */
    private static char[] text(byte[] body, TestSite site) {
        return new String(body, ISO_8859_1).replace(site.url("").toString(), "").toCharArray();
    }

    static Map<String, List<String>> headers(HttpResponse<?> response) {
        Map<String, List<String>> headers = new TreeMap<>();
        response.headers()
                .map()
                .forEach((name, lines) -> headers.put(
                        name.toLowerCase(Locale.ROOT),
                        lines.stream()
                                .filter(line -> !line.startsWith("sporf-cookies="))
                                .toList()));
        headers.keySet().removeIf(name -> name.matches("date|sporf-.*|x-attest-url|signature|signature-input"));
        return headers;
    }
}
