package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.Transport;
import dev.sporf.attest.internal.live.HttpCall;
import dev.sporf.it.Case.Proof;
import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** The filter beside CORS, logins, compression, HTTP/2 and caches. */
class NeighboursTest extends Sites {
    private static final String FRIEND = "https://friend.example";
    private static final Case.Handler HELLO = c -> c.write("hello");

    private TestSite startWith(Filter neighbour) throws Exception {
        return start(Map.of(), (context, settings) -> {
            context.addFilter("neighbour", neighbour).addMappingForUrlPatterns(null, true, "/*");
            return SporfFilter.register(context, settings);
        });
    }

    /** Like most, it refuses a preflight that names a header which it does not know. */
    private static Filter strictCors() {
        return (anyRequest, anyResponse, chain) -> {
            HttpServletRequest request = (HttpServletRequest) anyRequest;
            HttpServletResponse response = (HttpServletResponse) anyResponse;
            String asked = request.getHeader("Access-Control-Request-Headers");
            if (!FRIEND.equals(request.getHeader("Origin")) || (asked != null && !asked.equals("x-token"))) {
                response.setStatus(403);
                return;
            }
            response.setHeader("Access-Control-Allow-Origin", FRIEND);
            if (request.getMethod().equals("OPTIONS")) {
                response.setHeader("Access-Control-Allow-Headers", "X-Token");
            } else {
                response.setHeader("Access-Control-Expose-Headers", "X-Total");
                chain.doFilter(request, response);
            }
        };
    }

    private static HttpResponse<byte[]> preflight(URI url, String origin, String names) throws Exception {
        return Client.plain(
                "OPTIONS",
                url,
                "Origin",
                origin,
                "Access-Control-Request-Method",
                "GET",
                "Access-Control-Request-Headers",
                names);
    }

    @Test
    void onlyThoseWhoAskGetAProofIfThatIsSet() throws Exception {
        TestSite site = start(Map.of("prove", "asked"), (context, settings) -> {
            context.addFilter("neighbour", strictCors()).addMappingForUrlPatterns(null, true, "/*");
            return SporfFilter.register(context, settings);
        });
        URI url = site.serve("hello", HELLO);

        HttpResponse<byte[]> visitor = Client.plain("GET", url, "Origin", FRIEND);
        assertThat(visitor.body()).asString().isEqualTo("hello");
        assertThat(visitor.headers().map().keySet()).noneMatch(name -> name.matches("(?i)sporf-.*|signature.*"));
        assertThat(visitor.headers().allValues("Vary")).containsExactly("Sporf-Request");
        assertThat(site.filter().stats().unproved()).isZero();

        Map<String, Case.Handler> replacingVary = Map.of(
                "set", c -> c.response().setHeader("vary", "Accept-Encoding"),
                "removed", c -> c.response().setHeader("Vary", null),
                "reset", c -> c.response().reset());
        for (Map.Entry<String, Case.Handler> each : replacingVary.entrySet()) {
            URI replaced = site.serve(each.getKey(), each.getValue());
            assertThat(Client.plain("GET", replaced, "Origin", FRIEND).headers().allValues("Vary"))
                    .as(each.getKey())
                    .containsOnlyOnce("Sporf-Request")
                    .matches(lines ->
                            lines.contains("Accept-Encoding") == each.getKey().equals("set"));
        }

        assertThat(preflight(url, FRIEND, "sporf-nonce,sporf-request").statusCode())
                .isEqualTo(200);
        assertThat(Client.plain("GET", URI.create(url + "?sporf=1"), "Origin", FRIEND)
                        .headers()
                        .firstValue("Sporf-Proof"))
                .isPresent();
        assertThat(Client.plain("GET", url, "Origin", FRIEND, "Sporf-Request", "v=2")
                        .headers()
                        .firstValue("Signature"))
                .isPresent();
    }

    @Test
    void anAllowedOriginCanVerifyAndNoOtherGainsAnything() throws Exception {
        TestSite site = startWith(strictCors());
        URI url = site.serve("hello", HELLO);

        for (String names : List.of("sporf-have,sporf-nonce,sporf-request,sporf-salt", "sporf-nonce,x-token")) {
            assertThat(preflight(url, FRIEND, names).headers().allValues("Access-Control-Allow-Headers"))
                    .containsExactly("X-Token", "Sporf-Request, Sporf-Salt, Sporf-Nonce, Sporf-Have");
        }
        Client.Fetched response = site.client().get(url, "Origin", FRIEND).assertProved(Proof.SIGNED);
        assertThat(response.header("Access-Control-Expose-Headers").split(", "))
                .contains("X-Total", "Sporf-Proof", "X-Attest-URL", "Signature", "Signature-Input")
                .contains("Sporf-Digest", "Sporf-Fields", "Sporf-Exposed")
                .allMatch(name -> name.matches("X-Total|Sporf-(?!Unexposed).*|X-Attest-URL|Signature.*"));
        URI proof = url.resolve(response.header("X-Attest-URL"));
        for (HttpResponse<byte[]> answer :
                List.of(Client.plain("GET", proof, "Origin", FRIEND), preflight(proof, FRIEND, "cache-control"))) {
            assertThat(answer.statusCode()).isIn(200, 204);
            assertThat(answer.headers().allValues("Access-Control-Allow-Origin"))
                    .containsExactly("*");
        }

        for (HttpResponse<byte[]> refused : List.of(
                preflight(url, FRIEND, "sporf-nonce,x-other"),
                preflight(url, "https://stranger.example", "sporf-nonce"),
                Client.plain("GET", url, "Origin", "https://stranger.example"),
                Client.plain("GET", site.url("/.well-known/sporf/health"), "Origin", FRIEND))) {
            assertThat(TransparencyTest.headers(refused).keySet()).noneMatch(name -> name.startsWith("access-control"));
        }
    }

    @Test
    void theEndpointsNeedNoLoginAndLateHeadersAreCovered() throws Exception {
        TestSite site = startWith((request, anyResponse, chain) -> {
            HttpServletResponse response = (HttpServletResponse) anyResponse;
            if (((HttpServletRequest) request).getHeader("Authorization") == null) {
                response.setStatus(401);
                return;
            }
            chain.doFilter(request, response);
            response.setHeader("Content-Security-Policy", "default-src 'none'");
        });
        URI url = site.serve("hello", HELLO);
        assertThat(site.client().get(url).assertProved(Proof.SIGNED).status()).isEqualTo(401);

        Client.Fetched response = site.client().get(url, "Authorization", "Bearer sample");
        assertThat(response.header("Sporf-Unexposed")).contains("/content-security-policy:");
        response.assertProved(Proof.SIGNED);
        assertRejected(
                Cause.BAD_SIGNATURE,
                () -> verifyChanged(
                        site.client().get(url, "Authorization", "Bearer sample"),
                        "Content-Security-Policy",
                        "img-src *"));
    }

    /** As Spring's {@code ContentCachingResponseWrapper} does. */
    @Test
    void allLinesAreCoveredBehindAWrapperThatListsEachNameOnce() throws Exception {
        Filter outer = (request, response, chain) ->
                chain.doFilter(request, new HttpServletResponseWrapper((HttpServletResponse) response) {
                    @Override
                    public Collection<String> getHeaderNames() {
                        return new LinkedHashSet<>(super.getHeaderNames());
                    }
                });
        TestSite site = start(Map.of(), (context, settings) -> {
            SporfFilter filter = new SporfFilter(settings);
            context.addFilter("outer", outer).addMappingForUrlPatterns(null, true, "/*");
            context.addFilter("sporf", filter).addMappingForUrlPatterns(null, true, "/*");
            return filter;
        });
        URI url = site.serve("links", c -> {
            c.response().addHeader("Link", "</a>");
            c.response().addHeader("Link", "</b>");
        });
        Client.Fetched response = site.client().get(url);
        assertRejected(Cause.BAD_SIGNATURE, () -> verifyChanged(response, "Link", "</a>, </c>"));
        site.client().get(url).assertProved(Proof.SIGNED);
    }

    private static void verifyChanged(Client.Fetched response, String name, String value) throws Exception {
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(response.response().headers().map());
        headers.put(name, List.of(value));
        response.request().verify(response.status(), headers, response.body());
    }

    @Test
    void theContainerMayCompress() throws Exception {
        TestSite site = stopLater(new TestSite(scratch, Map.of(), true, SporfFilter::register));
        for (int lines : new int[] {1000, 300_000}) {
            URI url = site.serve("text", c -> {
                c.response().setContentType("text/plain");
                c.write("a line\n".repeat(lines));
            });
            Client.Fetched response = site.client().get(url, "Accept-Encoding", "gzip");
            assertThat(response.header("Content-Encoding")).isEqualTo("gzip");
            response.assertProved(lines == 1000 ? Proof.SIGNED : Proof.FOLLOW_UP);
        }
    }

    @Test
    void proofsTravelOverHttp2() throws Exception {
        TestSite site = start(Map.of());
        HttpClient http2 = HttpClient.newHttpClient();
        // The first request upgrades the connection.
        for (int length : new int[] {10, 2500, 2_000_000}) {
            Client.Opened opened =
                    site.client().open(http2, "GET", site.serve("bytes", c -> c.write(Call.bytes(length))));
            assertThat(opened.response().version()).isEqualTo(HttpClient.Version.HTTP_2);
            opened.with(opened.response().body().readAllBytes())
                    .assertProved(length < 1_000_000 ? Proof.SIGNED : Proof.FOLLOW_UP);
        }
    }

    @Test
    void aDefaultClientsFirstRequestMayHaveALongBodyWhereTheServerOffersHttp2() throws Exception {
        TestSite site = start(Map.of());
        URI url = site.serve("echo", c -> c.write(c.request().getInputStream().readAllBytes()));
        byte[] body = Call.bytes(20_000);
        HttpRequest upload = HttpRequest.newBuilder(url)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        SporfClient client = SporfClient.builder(Policy.read(site.policy())).build();
        assertThat(client.send(upload, Level.ATTESTED).body()).isEqualTo(body);

        byte[] tickets = ("x".repeat(79) + "\n").repeat(200).getBytes(US_ASCII);
        Transport.Reply proofs = HttpCall.transport(HttpClient.newHttpClient())
                .send(site.url("/.well-known/sporf/proofs"), tickets, 1 << 20, Duration.ofSeconds(30));
        assertThat(proofs.status()).isEqualTo(200);
    }

    @Test
    void whatACacheOrACdnDoesHasACauseOfItsOwn() throws Exception {
        TestSite site = start(Map.of());
        Client client = site.client();
        URI shared = site.serve("shared", c -> {
            c.response().setHeader("Cache-Control", "public, max-age=600");
            c.response().setHeader("Vary", "Accept-Encoding");
            c.write("hello");
        });
        HttpResponse<byte[]> cached = Client.plain("GET", shared);
        new Client.Fetched(client.verifier().prepare("GET", shared), cached, cached.body()).assertProved(Proof.SIGNED);

        Clock later = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(5));
        PreparedRequest late = ResponseVerifier.builder(Policy.read(site.policy()))
                .clock(later)
                .build()
                .prepare("GET", shared);
        assertRejected(Cause.STALE, new Client.Fetched(late, cached, cached.body())::verify);
        assertRejected(Cause.BODY_CHANGED, client.get(shared).withBody("hullo".getBytes(UTF_8))::verify);
        assertRejected(Cause.BAD_SIGNATURE, () -> verifyChanged(client.get(shared), "Content-Type", "text/html"));
    }

    @Test
    void aRevalidatedPrivateResponseVerifiesAfterOneReload() throws Exception {
        TestSite site = start(Map.of());
        Client client = site.client();
        URI url = site.serve("inbox", c -> {
            c.response().setHeader("ETag", "\"1\"");
            c.response().setHeader("Cache-Control", "private, no-cache");
            if (c.request().getHeader("If-None-Match") == null) {
                c.write("hello");
            } else {
                c.response().setStatus(304);
            }
        });
        Client.Fetched cached = client.get(url);
        // The validator is the cache's, and the client knows nothing of it.
        PreparedRequest asked = client.verifier().prepare("GET", url, Map.of(), new byte[0]);
        HttpRequest.Builder relayed = Client.request("GET", url, "If-None-Match", "\"1\"");
        asked.headers().forEach(relayed::header);
        Client.Fetched revalidation = new Client.Fetched(
                asked, Client.HTTP.send(relayed.build(), HttpResponse.BodyHandlers.discarding()), new byte[0]);
        assertThat(revalidation.status()).isEqualTo(304);

        // A cache lays the 304's fields over those that it has, and the proof must come through unchanged.
        Map<String, List<String>> merged =
                new HashMap<>(cached.response().headers().map());
        merged.putAll(revalidation.response().headers().map());
        assertThat(cached.request().verify(200, merged, cached.body()).attested())
                .succeedsWithin(Duration.ofMinutes(1));
        assertRejected(Cause.WRONG_REQUEST, () -> revalidation.request().verify(200, merged, cached.body()));
        client.get(url).assertProved(Proof.SIGNED);
    }

    @Test
    void neitherHeadNorASlicePassesForTheWhole() throws Exception {
        TestSite site = start(Map.of());
        Client client = site.client();
        URI url = site.serve("part", c -> {
            c.response().setHeader("Cache-Control", "public");
            if (c.request().getHeader("Range") != null) {
                c.response().setStatus(206);
                c.response().setHeader("Content-Range", "bytes 0-4/10");
                c.response().setHeader("Content-Encoding", c.request().getHeader("X-Coding"));
            }
            c.write("hello");
        });
        HttpResponse<byte[]> head = Client.plain("HEAD", url);
        assertRejected(
                Cause.BAD_SIGNATURE,
                new Client.Fetched(client.verifier().prepare("GET", url), head, head.body())::verify);

        Client.Fetched slice = client.get(url, "Range", "bytes=0-4");
        Map<String, List<String>> disguised =
                new HashMap<>(slice.response().headers().map());
        disguised.keySet().removeIf("Content-Range"::equalsIgnoreCase);
        assertRejected(Cause.BAD_SIGNATURE, () -> slice.request().verify(200, disguised, slice.body()));

        client.get(url, "Range", "bytes=0-4").assertProved(Proof.SIGNED);
        assertRejected(Cause.NO_PROOF, client.get(url, "Range", "bytes=0-4", "X-Coding", "br")::verify);
    }

    @Test
    void aCompressedSliceHasNoProofEvenIfItDecodes() throws Exception {
        TestSite site = start(Map.of());
        URI url = site.serve("compressed", c -> {
            if (c.request().getHeader("Range") != null) {
                c.response().setStatus(206);
                c.response().setHeader("Content-Range", "bytes 0-24/25");
            }
            c.response().setHeader("Content-Encoding", "gzip");
            try (OutputStream out = new GZIPOutputStream(c.response().getOutputStream())) {
                out.write("hello".getBytes(UTF_8));
            }
        });
        site.client().get(url).assertProved(Proof.SIGNED);
        assertRejected(Cause.NO_PROOF, site.client().get(url, "Range", "bytes=0-24")::verify);
    }
}
