package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.attest.VerifiedStream;
import jakarta.servlet.AsyncContext;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class FarmTest extends Farms {
    private static final List<String> PATHS = List.of("/shop/hello", "/shop/stream", "/assets/site.css");

    @BeforeEach
    void writeStaticFile() throws IOException {
        Files.writeString(assets().resolve("site.css"), "p { color: teal }");
    }

    @Test
    void anotherNodeAnswersForAnOpenStream() throws Exception {
        WebServer streaming = farmNode();
        WebServer answering = farmNode();
        nginx(origin.getPort(), """
                server {
                    listen 127.0.0.1:%d;
                    location /shop/ { proxy_pass http://127.0.0.1:%d; }
                    location / { proxy_pass http://127.0.0.1:%d; }
                }
                """.formatted(origin.getPort(), streaming.port(), answering.port()));
        awaitSameAnswer(streaming, answering, logPath(streaming));

        try (VerifiedStream stream = newClient().stream(get(origin.resolve("/shop/open?silent")), Level.ATTESTED)) {
            AsyncContext context = ProxiedStreamTest.openContext(streaming);
            ProxiedStreamTest.exchange(context, stream, "one");
            ProxiedStreamTest.exchange(context, stream, "two");
            context.complete();
            assertThat(stream.nextEvent()).isEmpty();
        }
    }

    @Test
    void anyNodeAnswersForAnyOther() throws Exception {
        Map<String, String> attestedTime =
                Map.of("time-server", timeServer().uri().toString());
        WebServer first = farmNode(attestedTime);
        WebServer second = farmNode(attestedTime);
        roundRobin(first, second);
        awaitStatic(first.url("/assets/site.css"));
        awaitStatic(second.url("/assets/site.css"));

        awaitSameAnswer(first, second, logPath(first));
        awaitSameAnswer(first, second, logPath(first).replace("from=0", "from=3"));
        awaitSameAnswer(second, first, logPath(second));
        SporfClient client = newClient();
        Set<String> nodes = new HashSet<>();
        for (int i = 0; i < 12; i++) {
            VerifiedResponse<byte[]> response = client.send(get(origin.resolve(PATHS.get(i % 3))), Level.ATTESTED);
            nodes.add(response.headers().firstValue(WebServer.SERVED_BY).orElseThrow());
            if (i == 5) {
                plain(origin); // With two requests for each response, one node would give them all.
            }
        }
        assertThat(nodes).hasSize(2);
        assertThat(node("fetch.js", policyFile(), origin.resolve("/shop/hello"), origin.resolve("/shop/stream")))
                .containsExactly("SIGNED ATTESTED", "ATTESTED ATTESTED");

        // Its last quote covers these, and all that their check needs comes from the other node.
        Fetched signed = fetchFrom(first, "/shop/hello");
        Fetched streamed = fetchFrom(first, "/shop/stream");
        first.drain();
        assertThat(signed.verify(Level.ATTESTED)).isEqualTo(Level.ATTESTED);
        assertThat(streamed.verify(Level.ATTESTED)).isEqualTo(Level.ATTESTED);
    }

    @Test
    void withoutAStoreANodeKnowsOnlyItsOwn() throws Exception {
        WebServer first = web(site(origin));
        WebServer second = web(site(origin));
        String proof = fetchFrom(first, "/shop/hello").header("X-Attest-URL");
        for (String path : List.of(proof, logPath(first))) {
            assertThat(plain(first.url(path)).statusCode()).isEqualTo(200);
            assertThat(plain(second.url(path)).statusCode()).isEqualTo(404);
        }
    }

    @Test
    void anEpochIsOneExpiringWriteOf32BytesAResponse() throws Exception {
        int responses = 300;
        WebServer node = farmNode();
        Jedis redis = redis();
        eventually().until(() -> !redis.keys("sporf:1:batch:*:1").isEmpty());
        for (int i = 0; i < responses; i++) {
            plain(node.url("/shop/hello"));
        }
        node.drain();

        Set<String> batches = redis.keys("sporf:1:batch:*");
        String run = redis.keys("sporf:1:run:*").iterator().next();
        long epochs = ByteBuffer.wrap(redis.get(run.getBytes(UTF_8))).getLong();
        assertThat(batches).hasSize((int) epochs);
        // Sending a log takes one SETRANGE and two transactions.
        assertThat(calls(redis, "exec") - 2 * calls(redis, "setrange")).isEqualTo(epochs);
        long emptyEpoch =
                redis.strlen(redis.keys("sporf:1:batch:*:1").iterator().next());
        long leafBytes = batches.stream().mapToLong(redis::strlen).sum() - epochs * emptyEpoch;
        assertThat((double) leafBytes / responses).isCloseTo(32, within(0.5));
        assertThat(redis.keys("*"))
                .hasSize(batches.size() + 3)
                .allSatisfy(key -> assertThat(redis.ttl(key)).isBetween(1L, 600L));
    }

    @Test
    void aRollingRestartUnderLoadFailsNoVerdict() throws Exception {
        List<WebServer> nodes = List.of(farmNode(), farmNode());
        roundRobinWithRetries(nodes.get(0), nodes.get(1));
        SporfClient regular = newClient();
        Policy policy = Policy.read(policyFile());
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger attested = new AtomicInteger();
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater((AutoCloseable) threads::shutdownNow);
        List<Future<?>> visitors = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            URI url = origin.resolve(PATHS.get(i % 3));
            boolean isAlwaysNew = i == 0;
            visitors.add(threads.submit(() -> {
                while (!done.get()) {
                    SporfClient client = isAlwaysNew
                            ? SporfClient.builder(policy).httpClient(HTTP).build()
                            : regular;
                    assertThat(client.send(get(url), Level.ATTESTED).statusCode())
                            .isEqualTo(200);
                    attested.incrementAndGet();
                    Thread.sleep(10);
                }
                return null;
            }));
        }
        Runnable awaitTraffic = () -> {
            int goal = attested.get() + 30;
            eventually().until(() -> attested.get() >= goal || visitors.stream().anyMatch(Future::isDone));
        };

        for (WebServer old : nodes) {
            awaitTraffic.run();
            old.drain();
            awaitTraffic.run();
            WebServer restarted = restart(old);
            eventually()
                    .until(() ->
                            restarted.count("/shop/") >= 5 || visitors.stream().anyMatch(Future::isDone));
        }
        awaitTraffic.run();
        done.set(true);
        for (Future<?> visitor : visitors) {
            visitor.get();
        }
        assertThat(attested).hasValueGreaterThanOrEqualTo(150);
    }
}
