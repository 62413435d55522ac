package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.internal.wire.Bytes;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** One node serves static files, and clients reach only the other. */
class FarmFilesTest extends Farms {
    private WebServer serving;
    private WebServer asked;

    @BeforeEach
    void startNodes() throws Exception {
        for (String name : List.of("first.html", "a.html", "b.html")) {
            Files.writeString(assets().resolve(name), "<p>Hello");
        }
        serving = farmNode();
        asked = farmNode();
        roundRobin(asked);
        awaitStatic(serving.url("/assets/first.html"));
    }

    @Test
    void aNodeAnswersForWhatAPeerHasJustServedAlsoOnceThatHasStopped() throws Exception {
        assertThat(fetchFrom(serving, "/assets/a.html").verify(Level.ATTESTED)).isEqualTo(Level.ATTESTED);

        Fetched last = fetchFrom(serving, "/assets/b.html");
        serving.drain();
        asked.drain();
        WebServer restarted = restart(asked);
        assertThat(last.verify(Level.ATTESTED)).isEqualTo(Level.ATTESTED);
        assertThat(asked.count(".html") + restarted.count(".html")).isZero();
    }

    @Test
    void aLeafThatAwaitsASlowQuoteIsNotUnknown() throws Exception {
        WebServer slow = farmNode(Map.of("software-quote-millis", "2000"));
        awaitStatic(slow.url("/assets/a.html"));

        assertThat(plain(proofAtPeer(fetchFrom(slow, "/assets/a.html"))).statusCode())
                .isEqualTo(200);
    }

    @Test
    void aFileThatChangesIsAnsweredForNoMore() throws Exception {
        Fetched old = fetchFrom(serving, "/assets/a.html");
        Fetched kept = fetchFrom(serving, "/assets/b.html");
        assertThat(plain(proofAtPeer(old)).statusCode()).isEqualTo(200);

        Files.writeString(assets().resolve("a.html"), "<p>Howdy");

        eventually().until(() -> plain(proofAtPeer(old)).statusCode() == 404);
        assertThat(plain(proofAtPeer(kept)).statusCode()).isEqualTo(200);
    }

    @Test
    void aStoreThatRestartsIsFilledAgain() throws Exception {
        URI proof = proofAtPeer(fetchFrom(serving, "/assets/a.html"));
        store.close();
        eventually().until(() -> plain(proof).statusCode() == 503);

        startStore();
        eventually().until(() -> plain(proof).statusCode() == 200);
    }

    @Test
    void leavesTake32BytesAndInventedTicketsShareTheirReads() throws Exception {
        Jedis redis = redis();
        assertThat(plain(proofAtPeer(fetchFrom(serving, "/assets/a.html"))).statusCode())
                .isEqualTo(200);
        assertThat(redis.strlen(onlyKey(redis, "sporf:1:leaves:*"))).isEqualTo(2 * 32);
        serving.drain();
        String invented = IntStream.range(0, 256)
                .mapToObj(i -> "s." + Bytes.base64url(Bytes.random(32)))
                .collect(Collectors.joining("\n"));
        long before = calls(redis, "getrange");

        assertThat(post(asked.url(ENDPOINTS + "proofs"), invented)).isEqualTo(200);

        assertThat(calls(redis, "getrange") - before).isBetween(1L, 128L);
        assertThat(redis.keys("*")).allSatisfy(key -> assertThat(redis.ttl(key)).isNotEqualTo(-1L));
    }

    /** The serving node has stopped, so nothing mends the store. */
    @Test
    void aLeafThatIsWrittenToTheStoreProvesNothing() throws Exception {
        Fetched cached = fetchFrom(serving, "/assets/a.html");
        serving.drain();
        Files.delete(assets().resolve("a.html"));
        Jedis redis = redis();
        byte[] key = onlyKey(redis, "sporf:1:leaves:*").getBytes(UTF_8);
        byte[] genuine = redis.get(key);
        redis.persist(onlyKey(redis, "sporf:1:files:*"));
        redis.persist(key);

        redis.setrange(key, 0, redis.getrange(key, 32, 63));
        assertThat(plain(proofAtPeer(cached)).statusCode()).isEqualTo(503);
        assertRejected(Cause.PROOF_UNAVAILABLE, () -> cached.verify(Level.ATTESTED));

        redis.set(key, genuine);
        eventually().until(() -> plain(proofAtPeer(cached)).statusCode() == 200);
    }

    private URI proofAtPeer(Fetched response) {
        assertThat(response.header("Sporf-Proof")).startsWith("v=2, static");
        return asked.url(response.header("X-Attest-URL"));
    }

    private static int post(URI url, String body) throws Exception {
        HttpRequest request =
                HttpRequest.newBuilder(url).POST(BodyPublishers.ofString(body)).build();
        return HTTP.send(request, BodyHandlers.discarding()).statusCode();
    }

    private static String onlyKey(Jedis redis, String pattern) {
        Set<String> keys = redis.keys(pattern);
        assertThat(keys).hasSize(1);
        return keys.iterator().next();
    }
}
