package dev.sporf.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.testing.LiveSite;
import dev.sporf.attest.testing.Scenario;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client's clock is stepped while the client lives. */
class ClockStepsTest extends ClientTestBase {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration YEAR = Duration.ofDays(365);

    @Test
    void settingACorrectedClockRightDoesNotExpireThePolicy() throws Exception {
        SporfClient client = clientWhosePolicyHasLeft(HOUR);
        clock.advance(YEAR.negated());
        assertThat(client.send(site.get("/")).statusCode()).isEqualTo(200);
        clock.advance(YEAR);
        assertThat(client.send(site.get("/")).statusCode()).isEqualTo(200);
    }

    @Test
    void aPolicyThatHasExpiredByAttestedTimeStaysSo() throws Exception {
        SporfClient client = clientWhosePolicyHasLeft(HOUR.negated());
        clock.advance(YEAR.negated());
        assertRejected(Cause.BAD_POLICY, () -> client.send(site.get("/")));
        site.endpoint("time/", exchange -> LiveSite.reply(exchange, 503, new byte[0]));
        clock.advance(HOUR);
        assertRejected(Cause.BAD_POLICY, () -> client.send(site.get("/")));
    }

    @Test
    void aStepDuringADownloadDoesNotMakeAnOldResponseFresh() throws Exception {
        CompletableFuture<Boolean> arrived = new CompletableFuture<>();
        CompletableFuture<Boolean> stepped = new CompletableFuture<>();
        // The client asks for the follow-up proof as soon as it has the headers.
        site.endpoint("proof", exchange -> {
            arrived.complete(true);
            site.proofs(exchange);
        });
        site.handlers.put("/old", exchange -> {
            Scenario old = site.prove(exchange, s -> {
                s.created -= HOUR.toSeconds();
                s.firstTime -= HOUR.toMillis();
            });
            exchange.sendResponseHeaders(200, old.body.length);
            exchange.getResponseBody().flush();
            stepped.join();
            exchange.getResponseBody().write(old.body);
        });
        SporfClient client = client().build();
        FutureTask<?> download = new FutureTask<>(() -> assertRejected(
                Cause.STALE,
                () -> client.send(HttpRequest.newBuilder(site.url("/old"))
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build())));
        new Thread(download).start();

        arrived.get();
        clock.advance(HOUR);
        assertThat(client.send(site.get("/")).statusCode()).isEqualTo(200);
        stepped.complete(true);
        download.get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tpm", "software"})
    void theAttesterThatCorrectedTheClockShowsInTheVerdict(String attester) throws Exception {
        ObjectNode json = site.policyJson();
        json.withObject("/servers/0").put("ownClock", true);
        json.withObject("/servers/1").put("attester", attester);
        site.page("/own", scenario -> scenario.time = null);
        SporfClient client = SporfClient.builder(Policy.parse(json.toString().getBytes(UTF_8)))
                .httpClient(HTTP)
                .clock(clock)
                .build();
        assertThat(client.send(site.get("/own")).verdict().softwareAttester()).isFalse();

        clock.advance(HOUR);
        for (Level level : List.of(Level.SIGNED, Level.ATTESTED)) {
            assertThat(client.send(site.get("/own"), level).verdict().softwareAttester())
                    .isEqualTo(attester.equals("software"));
        }
    }

    private SporfClient clientWhosePolicyHasLeft(Duration left) throws IOException {
        String expires = Instant.ofEpochMilli(Scenario.NOW).plus(left).toString();
        Policy policy = Policy.parse(
                site.policyJson().put("expires", expires).toString().getBytes(UTF_8));
        return SporfClient.builder(policy).httpClient(HTTP).clock(clock).build();
    }
}
