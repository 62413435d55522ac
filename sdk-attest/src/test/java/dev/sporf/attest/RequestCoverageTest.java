package dev.sporf.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.testing.LiveSite;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.CookieManager;
import java.net.HttpCookie;
import java.net.PasswordAuthentication;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What {@link SporfClient} commits to, and what evidence keeps of it. */
class RequestCoverageTest extends ClientTestBase {
    private static final int MEBIBYTE = BodyHash.BLOCK_BYTES;

    private HttpRequest.Builder post(BodyPublisher body) {
        return HttpRequest.newBuilder(site.url("/pay")).POST(body);
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(7).nextBytes(bytes);
        return bytes;
    }

    private static BodyPublisher oneShot(byte[] bytes) {
        InputStream once = new ByteArrayInputStream(bytes);
        return BodyPublishers.ofInputStream(() -> once);
    }

    @Test
    void coversABodyThatCanBeReadOnlyOnce() throws Exception {
        byte[] body = noise(MEBIBYTE + 5);
        assertThat(client().build().send(post(oneShot(body)).build()).verdict().uncovered())
                .isEmpty();

        site.page("/pay", s -> s.requestBody[MEBIBYTE + 4] ^= 1);
        assertThat(assertRejected(
                        Cause.WRONG_REQUEST,
                        () -> client().build().send(post(oneShot(body)).build())))
                .hasMessageContaining("request's body");
    }

    @Test
    void checksAPrefixLongAfterItWasSent() throws Exception {
        byte[] body = noise(11 * MEBIBYTE);
        site.page("/pay", s -> s.reads = MEBIBYTE + 3);
        SporfClient client = client().build();
        assertThat(client.send(post(BodyPublishers.ofByteArray(body)).build())
                        .verdict()
                        .uncovered())
                .containsExactly("request body after byte 1048579");
        assertRejected(
                Cause.PROOF_UNAVAILABLE, () -> client.send(post(oneShot(body)).build()));
    }

    @Test
    void aRedirectSendsTheBodyAgainOrFails() throws Exception {
        site.page("/pay", s -> {
            s.status = 307;
            s.fields.put("location", "/there");
        });
        byte[] file = client().build()
                .send(post(BodyPublishers.ofString("ten")).build())
                .evidence();
        assertThat(Evidence.verify(file, site.policy()).requestBody()).hasValue("ten".getBytes(UTF_8));

        assertThatThrownBy(() -> client().build().send(post(oneShot(noise(3))).build()))
                .isInstanceOf(IOException.class)
                .hasStackTraceContaining("can be read only once");
    }

    @Test
    void saysWhichFieldsItCannotVouchFor() throws Exception {
        ObjectNode json = site.policyJson();
        json.withObject("/servers/0").putArray("coveredFields").add("X-Role").add("User-Agent");
        json.withObject("/servers/0").putArray("rewrittenFields").add("X-Request-Id");
        SporfClient client = SporfClient.builder(Policy.parse(json.toString().getBytes(UTF_8)))
                .clock(clock)
                .build();
        HttpRequest request = HttpRequest.newBuilder(site.url("/page"))
                .headers("X-Request-Id", "1", "X-Name", "caf\u00e9", "Cache-Control", "no-store", "X-Tenant", " a\tb ")
                .build();

        assertThat(client.send(request).verdict().uncovered())
                .containsExactly(
                        "request field cache-control",
                        "request field user-agent",
                        "request field x-name",
                        "request field x-request-id");
        assertThat(site.requests("/page").get(0).headers().getFirst("Sporf-Request"))
                .containsPattern(" x-role= x-tenant=[\\w-]{43}\"$");
    }

    @Test
    void anAuthenticatorLeavesAuthorizationUncovered() throws Exception {
        site.handlers.put("/pay", exchange -> {
            if (exchange.getRequestHeaders().containsKey("Authorization")) {
                LiveSite.reply(exchange, 200, site.prove(exchange, s -> {}).body);
            } else {
                exchange.getRequestBody().readAllBytes();
                exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"shop\"");
                LiveSite.reply(exchange, 401, new byte[0]);
            }
        });
        HttpClient http = HttpClient.newBuilder()
                .authenticator(new Authenticator() {
                    @Override
                    protected PasswordAuthentication getPasswordAuthentication() {
                        return new PasswordAuthentication("ann", "pw".toCharArray());
                    }
                })
                .build();
        assertThat(client().httpClient(http)
                        .build()
                        .send(post(BodyPublishers.ofString("ten")).build())
                        .verdict()
                        .uncovered())
                .containsExactly("request field authorization");
    }

    @Test
    void aJarsCookiesAreCoveredAndItKeepsOnlyVerifiedOnes() throws Exception {
        CookieManager jar = new CookieManager();
        SporfClient client = client().httpClient(
                        HttpClient.newBuilder().cookieHandler(jar).build())
                .build();
        site.handlers.put("/login", exchange -> {
            byte[] body = site.prove(exchange, s -> s.fields.put("set-cookie", "id=7")).body;
            exchange.getResponseHeaders().add("Set-Cookie", "added=1");
            LiveSite.reply(exchange, 200, body);
        });
        site.page("/stale", s -> {
            s.fields.put("set-cookie", "old=1");
            s.nonce = "A".repeat(22);
        });
        site.endpoint("proof", exchange -> {
            exchange.getResponseHeaders().add("Set-Cookie", "fromproof=1; Path=/");
            site.proofs(exchange);
        });
        client.send(site.get("/login"), Level.ATTESTED);
        assertRejected(Cause.WRONG_REQUEST, () -> client.send(site.get("/stale")));
        assertThat(jar.getCookieStore().getCookies())
                .extracting(HttpCookie::getName)
                .containsExactly("id");

        HttpRequest request = HttpRequest.newBuilder(site.url("/page"))
                .header("Cookie", "own=2")
                .build();
        byte[] file = client.send(request).evidence(Disclosure.DEFAULT.showing("Cookie"));
        assertThat(Evidence.verify(file, site.policy()).requestHeaders()).isEqualTo(Map.of("cookie", "id=7; own=2"));
        List<LiveSite.Seen> proofs = site.requests("/proof");
        assertThat(proofs.get(proofs.size() - 1).headers().getFirst("Cookie")).isEqualTo("id=7");
    }

    @Test
    void evidenceWithholdsCredentialsUnlessToldOtherwise() throws Exception {
        site.page("/pay", s -> s.fields.put("x-csrf-token", "hunter3"));
        VerifiedResponse<byte[]> response = client().build()
                .send(post(BodyPublishers.ofString("user=ann&password=hunter1"))
                        .headers("Authorization", "Bearer hunter2", "X-Tenant", "north")
                        .build());

        byte[] file = response.evidence();
        Evidence evidence = Evidence.verify(file, site.policy());
        assertThat(file)
                .asString(UTF_8)
                .doesNotContain(
                        "hunter",
                        "bodySalt",
                        site.requests("/pay").get(0).headers().getFirst("Sporf-Salt"));
        assertThat(evidence.requestHeaders()).isEqualTo(Map.of("x-tenant", "north"));
        assertThat(evidence.requestBody()).isEmpty();
        assertThat(evidence.verdict().uncovered())
                .containsExactly("request field authorization", "request body", "response field x-csrf-token");

        Evidence chosen = Evidence.verify(
                response.evidence(Disclosure.DEFAULT
                        .showing("Authorization")
                        .showing("X-CSRF-Token")
                        .withholding("X-Tenant")
                        .showingRequestBody()),
                site.policy());
        assertThat(chosen.requestHeaders()).isEqualTo(Map.of("authorization", "Bearer hunter2"));
        assertThat(chosen.requestBody().orElseThrow()).asString(UTF_8).endsWith("hunter1");
        assertThat(chosen.verdict().uncovered()).containsExactly("request field x-tenant");
    }

    @Test
    void evidenceChecksALargeBodyThatItLeftOut() throws Exception {
        byte[] body = noise(MEBIBYTE + 1);
        VerifiedResponse<byte[]> response =
                client().build().send(post(BodyPublishers.ofByteArray(body)).build());
        Evidence evidence = Evidence.verify(response.evidence(), site.policy());
        assertThat(evidence.verdict().uncovered()).containsExactly("request body");

        evidence.verifyRequestBody(new ByteArrayInputStream(body));
        for (byte[] other :
                List.of(Arrays.copyOf(body, MEBIBYTE), Arrays.copyOf(body, MEBIBYTE + 2), new byte[MEBIBYTE + 1])) {
            assertRejected(Cause.WRONG_REQUEST, () -> evidence.verifyRequestBody(new ByteArrayInputStream(other)));
        }
        Evidence silent =
                Evidence.verify(response.evidence(Disclosure.DEFAULT.withholdingRequestBody()), site.policy());
        assertRejected(Cause.PROOF_UNAVAILABLE, () -> silent.verifyRequestBody(new ByteArrayInputStream(body)));
    }

    @Test
    void evidenceWithholdsACredentialInAnySpellingAndAtAnyDepth() throws Exception {
        SporfClient client = client().build();
        String late = "a".repeat(2 * MEBIBYTE - 3) + "&token=a";
        for (String body : List.of(
                "user%5Bpassword%5D=a",
                "password1=a", "pwd=a", "b&otp=1", "{\\\"token\\\":1", "<Password Type=", late)) {
            assertThat(savedWith(client, BodyPublishers.ofString(body))).doesNotContain("bodySalt");
        }
        assertThat(savedWith(client, oneShot(new byte[MEBIBYTE + 1]))).doesNotContain("bodySalt");
        assertThat(savedWith(client, BodyPublishers.ofString("{\"max_tokens\": 9, \"spin\": 1}")))
                .contains("bodySalt");
    }

    private String savedWith(SporfClient client, BodyPublisher body) throws Exception {
        return new String(client.send(post(body).build()).evidence(), UTF_8);
    }

    @Test
    void refusesMoreFieldsThanACommitmentHolds() {
        HttpRequest.Builder request = HttpRequest.newBuilder(site.url("/page"));
        for (int i = 0; i < 200; i++) {
            request.header("X-" + i, "a");
        }
        assertThatThrownBy(() -> client().build().send(request.build()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("more header fields");
        assertThat(site.seen).isEmpty();
    }
}
