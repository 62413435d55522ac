package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.Cause;
import dev.sporf.it.Case.Proof;
import dev.sporf.servlet.FilterStats;
import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The settings, and the ways to add the filter. */
class SetupTest extends Sites {
    private static final Case.Handler HELLO = c -> c.write("hello");

    @Test
    void sporkModeGivesOnlyFollowUpProofs() throws Exception {
        TestSite site = start(Map.of("mode", "spork"));
        URI url = site.serve("hello", HELLO);
        site.client().get(url).assertProved(Proof.FOLLOW_UP);
        assertRejected(Cause.BODY_CHANGED, site.client().get(url).withBody(new byte[5])::verify);
    }

    @Test
    void oneTimeModeSignsEachResponseWithAnotherKey() throws Exception {
        TestSite site = start(Map.of("mode", "sporf-one-time"));
        URI url = site.serve("hello", HELLO);
        Eventually.holds("keys are quoted", () -> site.client().get(url).form() == Proof.SIGNED);
        Client.Fetched first = site.client().get(url);
        Client.Fetched second = site.client().get(url);
        first.assertProved(Proof.SIGNED);
        second.assertProved(Proof.SIGNED);
        assertThat(keyId(first)).isNotEqualTo(keyId(second));
    }

    private static String keyId(Client.Fetched response) {
        return response.header("Signature-Input").replaceFirst(".*keyid=\"([^\"]+)\".*", "$1");
    }

    @Test
    void pathsAreIncludedAndExcluded() throws Exception {
        TestSite site = start(Map.of("include", "/case/*", "exclude", "/case/raw/*,\n *.log, /case/exact"));
        for (String name : new String[] {"page", "rawer", "exact/below"}) {
            assertThat(site.client().get(site.serve(name, HELLO)).form())
                    .as(name)
                    .isEqualTo(Proof.SIGNED);
        }
        for (String name : new String[] {"raw", "raw/deep/page", "today.log", "exact"}) {
            Client.Fetched response = site.client().get(site.serve(name, HELLO));
            assertThat(response.form()).as(name).isEqualTo(Proof.NONE);
            assertThat(response.text()).isEqualTo("hello");
        }
        assertThat(site.client().get(site.url("/error")).form()).isEqualTo(Proof.NONE);

        // The client's path decides, wherever the request goes from there.
        URI forwards = site.serve("raw/forward", c -> c.forward(HELLO));
        assertThat(site.client().get(forwards).form()).isEqualTo(Proof.NONE);
        site.client()
                .get(site.serve("conflict", c -> c.response().sendError(409)))
                .assertProved(Proof.SIGNED);
        assertThat(site.filter().stats().unproved()).isZero();
    }

    @Test
    void aProxyMayChangeSchemeHostAndPrefix() throws Exception {
        String outside = "https://shop.example/store/v2";
        TestSite site = start(Map.of("origin", "HTTPS://Shop.Example:443/store/v2/"));
        site.serve("a b", HELLO);
        Client client = Client.proxied(site.policy(), outside, site.url(""));
        Client.Fetched response = client.get(URI.create(outside + "/case/a%20b?q=%C3%A9+x"));
        assertThat(response.assertProved(Proof.SIGNED).header("X-Attest-URL"))
                .startsWith("/store/v2/.well-known/sporf/proof/");

        Client elsewhere = Client.proxied(site.policy(), "https://shop.example/other", site.url(""));
        assertRejected(Cause.BAD_SIGNATURE, elsewhere.get(URI.create("https://shop.example/other/case/a%20b"))::verify);
    }

    @Test
    void aProxyMayHideTheContextPath() throws Exception {
        TestSite site = start(Map.of("origin", "https://shop.example", "public-path", "/"));
        site.serve("hello", HELLO);
        Client.proxied(site.policy(), "https://shop.example", site.url(""))
                .get(URI.create("https://shop.example/case/hello"))
                .assertProved(Proof.SIGNED);
    }

    @Test
    void forwardedHeadersAreNotTrusted() throws Exception {
        TestSite site = start(Map.of());
        URI url = site.serve("hello", HELLO);
        String[] forwarded = {
            "X-Forwarded-Host", "localhost:8443",
            "X-Forwarded-Proto", "https",
            "Forwarded", "host=\"localhost:8443\";proto=https"
        };
        site.client().get(url, forwarded).assertProved(Proof.SIGNED);

        Client claimed = Client.proxied(site.policy(), "https://localhost:8443/app", site.url(""));
        assertRejected(
                Cause.BAD_SIGNATURE,
                claimed.get(URI.create("https://localhost:8443/app/case/hello"), forwarded)::verify);
    }

    @Test
    void aWrongSettingStopsTheApplication() throws Exception {
        assertThatException().isThrownBy(() -> start(Map.of("mode", "fast")));
        Eventually.holds("no thread is left", () -> Leaks.sporfThreads().isEmpty());
    }

    @Test
    void aFileThatIsMeasuredLaterIsNotApproved() throws Exception {
        Path approved = Files.writeString(scratch.resolve("rules.txt"), "approved");
        TestSite site = start(Map.of("measure", approved.toString()));
        URI url = site.serve("hello", HELLO);
        assertThat(site.policy()).content().contains("rules.txt");
        site.filter().measure(approved);
        site.client().get(url).assertProved(Proof.SIGNED);

        assertThatIOException().isThrownBy(() -> site.filter().measure(scratch.resolve("absent")));
        site.filter().measure(Files.writeString(scratch.resolve("plugin.jar"), "not approved"));
        assertThatException()
                .isThrownBy(() -> site.client().get(url).verify().attested().join())
                .withMessageContaining("unapproved software")
                .withMessageContaining("plugin.jar");
    }

    @Test
    void eachResponseIsCountedOnce() throws Exception {
        TestSite site = start(Map.of());
        Client client = site.client();
        client.get(site.serve("forward", c -> c.forward(next -> next.forward(HELLO))));
        client.get(site.serve("async", c -> c.dispatch(c.request().startAsync(), HELLO)));
        client.get(site.serve("mapped", c -> c.response().sendError(409)));
        client.get(site.serve("unchanged", c -> c.response().setStatus(304)));
        client.get(site.serve("large", c -> c.write(Call.bytes(2_000_000)))).assertProved(Proof.FOLLOW_UP);
        client.get(site.serve("unmapped", c -> c.response().sendError(403)));

        Eventually.holds("the last is counted", () -> site.filter().stats().unproved() > 0);
        FilterStats stats = site.filter().stats();
        assertThat(stats).hasToString("signed 3, follow-up only 1, static 0, unproved 1");
        assertThat(stats.quoteTime()).isPresent();
        assertThat(stats.epochAge().orElseThrow()).isLessThan(Duration.ofMinutes(1));
    }

    @Test
    void withOnlyTheDefaultDispatcherTheApplicationStillWorks() throws Exception {
        TestSite bare = stopLater(TestSite.bare(scratch));
        TestSite site = start(Map.of(), SetupTest::mapToRequestsOnly);
        for (Case each : Stream.concat(
                        Stream.of(Case.unproved(
                                "dispatch", c -> c.dispatch(c.request().startAsync(c.request(), c.response()), HELLO))),
                        DispatchCases.all()
                                .filter(any -> any.name().matches("forward-twice|forward-through.*|include")))
                .toList()) {
            HttpResponse<byte[]> expected = Client.plain("GET", bare.serve(each.name(), each.handler()));
            Client.Fetched actual = site.client().get(site.serve(each.name(), each.handler()));
            assertThat(actual.body()).as(each.name()).isEqualTo(expected.body()).isNotEmpty();
            assertThat(actual.form()).as(each.name()).isEqualTo(each.proof());
            if (each.proof() != Proof.NONE) {
                actual.begin(each.proof());
            }
        }
    }

    private static SporfFilter mapToRequestsOnly(ServletContext context, Map<String, String> settings) {
        SporfFilter filter = new SporfFilter();
        FilterRegistration.Dynamic registration = context.addFilter("sporf", filter);
        registration.setInitParameters(settings);
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, "/*");
        return filter;
    }
}
