package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import dev.sporf.servlet.SporfMetrics;
import dev.sporf.timeserver.TimeServer;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.servlet.ServletException;
import java.io.File;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.server.LocalConnector;
import org.junit.jupiter.api.Test;

class OperationsTest extends Deployments {
    @Test
    void tenThousandWaitingProofRequestsHoldNoThread() throws Exception {
        WebServer web = web(Map.of());
        SporfClient client = newClient();
        signedThenAttested(client.send(get(web.url("/shop/hello"))));
        LocalConnector connector = web.connectInMemory();
        // The proof of an open stream cannot come until the test ends the stream.
        HttpResponse<InputStream> stream = HTTP.send(get(web.url("/shop/open")), BodyHandlers.ofInputStream());
        String request = "GET " + stream.headers().firstValue("X-Attest-URL").orElseThrow() + " HTTP/1.0\r\n\r\n";
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int threadsBefore = threads.getThreadCount();

        List<LocalConnector.LocalEndPoint> waiting = Stream.generate(() -> connector.executeRequest(request))
                .limit(10_000)
                .toList();
        eventually().until(() -> web.count("/proof/") > 10_000 && !web.shop.openStreams.isEmpty());
        signedThenAttested(client.send(get(web.url("/shop/hello"))));
        assertThat(web.requestsUnderWay()).isGreaterThan(10_000);
        assertThat(threads.getThreadCount()).isLessThan(threadsBefore + WebServer.THREADS);

        web.shop.openStreams.remove().complete();
        for (LocalConnector.LocalEndPoint connection : waiting) {
            assertThat(connection.getResponse(false, 60, TimeUnit.SECONDS)).startsWith("HTTP/1.1 200");
        }
        stream.body().close();
    }

    @Test
    void withTheTimeServerDownTheApplicationAnswersAndTheFaultIsLoggedOnce() throws Exception {
        TimeServer time = timeServer();
        WebServer web = web(Map.of("time-server", time.uri().toString()));
        URI health = web.url(ENDPOINTS + "health");
        eventually().until(() -> plain(health).statusCode() == 200);
        SporfClient client = newClient();
        signedThenAttested(client.send(get(web.url("/shop/hello"))));
        LogLines log = closeLater(new LogLines());

        time.close();
        eventually().until(() -> new String(plain(health).body(), UTF_8).contains("time-server"));
        for (int i = 0; i < 100; i++) {
            assertThat(plain(web.url("/shop/hello")).statusCode()).isEqualTo(200);
            assertThat(plain(health).body()).asString(UTF_8).contains("no time server answers");
        }
        signedThenAttested(client.send(get(web.url("/shop/hello"))));
        assertThat(log.with("")).singleElement().asString().contains("no time server answers");
    }

    @Test
    void micrometerShowsTheCounters() throws Exception {
        WebServer web = web(Map.of());
        MeterRegistry registry = new SimpleMeterRegistry();
        new SporfMetrics(web.filter()).bindTo(registry);
        SporfClient client = newClient();
        for (String path : List.of("hello", "hello", "stream")) {
            client.send(get(web.url("/shop/" + path)), Level.ATTESTED);
        }
        assertThat(plain(web.url("/absent")).statusCode()).isEqualTo(404);

        eventually()
                .untilAsserted(() -> assertThat(responses(registry))
                        .isEqualTo(Map.of("signed", 2.0, "follow-up-only", 1.0, "static", 0.0, "none", 1.0)));
        assertThat(registry.get("sporf.quote.time").timeGauge().value()).isPositive();
        assertThat(registry.get("sporf.epoch.age").timeGauge().value()).isPositive();
        assertThat(registry.get("sporf.buffered").gauge().value()).isZero();
        eventually()
                .until(() -> registry.get("sporf.pool.level").gauge().value()
                        == web.filter().stats().poolLevel());

        web.close();
        assertThat(responses(registry)).containsEntry("signed", 2.0).containsEntry("none", 1.0);
        assertThat(registry.get("sporf.epoch.age").timeGauge().value()).isNaN();
    }

    @Test
    void jedisIsNeededOnlyForAStoreAndMicrometerNotAtAll() throws Exception {
        List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
        List<String> without = all.stream()
                .filter(entry -> !entry.matches(".*(jedis|micrometer)[^/]*\\.jar"))
                .toList();
        assertThat(without).hasSizeLessThan(all.size());
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");

        String output = Programs.run(
                        scratch,
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        String.join(File.pathSeparator, without),
                        StartUp.class.getName(),
                        "redis://" + Daemon.HOST + ":" + Ports.free())
                .succeeded();
        assertThat(output)
                .contains("alone: started")
                .contains("farm: Sporf: store: add the dependency redis.clients:jedis")
                .contains("threads left: []");
    }

    private static Map<String, Double> responses(MeterRegistry registry) {
        return registry.get("sporf.responses").functionCounters().stream()
                .collect(Collectors.toMap(counter -> counter.getId().getTag("proof"), FunctionCounter::count));
    }

    /** Starts a server without a store and then with the given one, in a JVM of its own. */
    static final class StartUp {
        private StartUp() {}

        public static void main(String[] arguments) throws Exception {
            System.out.println("alone: " + outcome(Map.of()));
            System.out.println("farm: " + outcome(Map.of("store", arguments[0])));
            System.out.println("threads left: "
                    + Thread.getAllStackTraces().keySet().stream()
                            .map(Thread::getName)
                            .filter(name -> name.startsWith("sporf-"))
                            .toList());
        }

        private static String outcome(Map<String, String> settings) throws Exception {
            Path here = Path.of("").toAbsolutePath();
            try {
                new WebServer(here.resolve("state"), here, 0, "/", settings).close();
                return "started";
            } catch (ServletException e) {
                return e.getMessage();
            }
        }
    }
}
