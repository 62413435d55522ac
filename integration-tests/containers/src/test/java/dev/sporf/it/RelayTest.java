package dev.sporf.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.Evidence;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.ResponseProof;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One exchange with the filter, through a relay that changes one thing, under both of Java's clients. */
class RelayTest extends Sites {
    private static final String JSON = "{\"to\":\"good\"}";
    private static final String FORM = "to=good";
    private static final String COOKIE = "basket=7; Expires=Fri, 01 Jan 2100 00:00:00 GMT";

    private record Outcome(String body, HttpHeaders headers, HttpHeaders unverified, List<String> uncovered) {}

    private interface Caller {
        Outcome send(String body) throws Exception;
    }

    private Relay relay;
    private TestSite site;
    private URI url;
    private Policy policy;
    private SporfClient client;
    private ResponseVerifier verifier;
    private final List<Caller> callers = List.of(this::withSporfClient, this::withResponseVerifier);

    @BeforeEach
    void startRelay() throws Exception {
        relay = new Relay();
        site = start(Map.of("origin", relay.origin()));
        url = relay.inFrontOf(site.serve("pay", c -> {
            String to = c.request().getParameter("to");
            c.note("called");
            c.response().addHeader("X-Balance", "100");
            c.response().addHeader("Link", "</next>; rel=next");
            c.response().addHeader("Set-Cookie", COOKIE);
            c.write(to == null ? new String(c.request().getInputStream().readAllBytes(), UTF_8) : "to=" + to);
        }));
        policy = Policy.read(site.policy());
        client = SporfClient.builder(policy).build();
        verifier = ResponseVerifier.builder(policy).build();
    }

    @AfterEach
    void stopRelay() {
        relay.close();
    }

    @Test
    void untouchedAllIsThereAndCovered() {
        assertThat(callers).allSatisfy(caller -> {
            for (String body : List.of(JSON, FORM)) {
                Outcome outcome = caller.send(body);
                assertThat(outcome.body()).isEqualTo(body);
                assertThat(outcome.uncovered()).isEmpty();
                assertThat(outcome.headers().map())
                        .containsEntry("x-balance", List.of("100"))
                        .containsEntry("link", List.of("</next>; rel=next"))
                        .containsEntry("set-cookie", List.of(COOKIE));
            }
        });
    }

    @Test
    void evidenceProvesTheRequestWithoutItsCredentials() throws Exception {
        byte[] file = client.send(request(JSON).build()).evidence();
        Evidence evidence = Evidence.verify(file, policy);
        assertThat(evidence.requestBody()).hasValue(JSON.getBytes(UTF_8));
        assertThat(evidence.requestHeaders()).containsOnlyKeys("content-type", "x-tenant");
        assertThat(file).asString(UTF_8).doesNotContain("Bearer", "session=", "basket=");
    }

    @Test
    void aChangedBodyIsNamed() {
        relay.request = replacing("good", "EVIL");
        assertRejected(JSON, "wrong request: the request's body was changed");
        assertRejected(FORM, "wrong request: the request's body was changed");
    }

    @Test
    void aChangedRequestFieldIsNamedAndNeverReachesTheApplication() throws Exception {
        Map.of(
                        "authorization", replacing("Bearer ann", "Bearer eve"),
                        "x-tenant", replacing("X-Tenant: north", "X-Tenant: south"),
                        "cookie", replacing("session=ann", "session=eve"),
                        "x-http-method-override", replacing("X-Tenant:", "X-HTTP-Method-Override: DELETE\r\nX-Tenant:"))
                .forEach((name, change) -> {
                    relay.request = change;
                    assertRejected(JSON, "were changed on the way: " + name);
                });
        assertThat(site.notes("pay")).isEmpty();
    }

    @Test
    void aChangedResponseFieldIsNamed() {
        Map.of(
                        "x-balance", replacing("X-Balance: 100", "X-Balance: 900"),
                        "link", replacing("</next>", "</evil>"),
                        "set-cookie", replacing("basket=7", "basket=8"))
                .forEach((name, change) -> {
                    relay.response = change;
                    assertRejected(JSON, "bad signature: on the way, the response's field " + name + " was changed");
                });
    }

    @Test
    void anAddedCookieIsShownOnlyAsUnverified() {
        relay.response = replacing("X-Balance:", "Set-Cookie: session=eve\r\nX-Balance:");
        assertThat(callers).allSatisfy(caller -> {
            Outcome outcome = caller.send(JSON);
            assertThat(outcome.headers().allValues("Set-Cookie")).containsExactly(COOKIE);
            assertThat(outcome.unverified().allValues("Set-Cookie"))
                    .contains("session=eve")
                    .doesNotContain(COOKIE);
        });
    }

    private static UnaryOperator<String> replacing(String from, String to) {
        return message -> message.replace(from, to);
    }

    private void assertRejected(String body, String message) {
        assertThat(callers)
                .allSatisfy(caller -> assertThatThrownBy(() -> caller.send(body))
                        .isInstanceOf(RejectedException.class)
                        .hasMessageContaining(message));
    }

    private HttpRequest.Builder request(String body) {
        return HttpRequest.newBuilder(url)
                .header("Content-Type", body.equals(JSON) ? "application/json" : "application/x-www-form-urlencoded")
                .headers("Authorization", "Bearer ann", "Cookie", "session=ann", "X-Tenant", "north")
                .POST(BodyPublishers.ofString(body));
    }

    private Outcome withSporfClient(String body) throws Exception {
        VerifiedResponse<byte[]> response = client.send(request(body).build(), Level.ATTESTED);
        return new Outcome(
                new String(response.body(), UTF_8),
                response.headers(),
                response.unverifiedHeaders(),
                response.verdict().uncovered());
    }

    private Outcome withResponseVerifier(String body) throws Exception {
        HttpRequest.Builder request = request(body);
        PreparedRequest prepared =
                verifier.prepare("POST", url, request.build().headers().map(), body.getBytes(UTF_8));
        prepared.headers().forEach(request::header);
        HttpResponse<byte[]> response = Client.HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        ResponseProof proof =
                prepared.verify(response.statusCode(), response.headers().map(), response.body());
        return new Outcome(
                new String(response.body(), UTF_8),
                proof.headers(),
                proof.unverifiedHeaders(),
                proof.attested().join().uncovered());
    }
}
