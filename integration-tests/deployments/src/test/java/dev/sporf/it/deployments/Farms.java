package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import redis.clients.jedis.Jedis;

/** A base for tests of several nodes behind nginx's round robin, with Redis as their store. */
abstract class Farms extends Deployments {
    private static final String PASSWORD = "open-sesame";

    URI origin;
    Daemon store;

    private int storePort;

    @BeforeEach
    void openFarm() throws IOException {
        Programs.require("nginx");
        storePort = Ports.free();
        startStore();
        origin = local(Ports.free());
    }

    /** It starts empty. */
    void startStore() throws IOException {
        store = closeLater(Daemon.start(
                Files.createTempDirectory(scratch, "redis"),
                storePort,
                "redis-server",
                "--bind",
                Daemon.HOST,
                "--port",
                storePort,
                "--save",
                "",
                "--requirepass",
                PASSWORD));
    }

    Jedis redis() {
        return closeLater(new Jedis(storeAddress(), 60_000));
    }

    WebServer farmNode() throws Exception {
        return farmNode(Map.of());
    }

    WebServer farmNode(Map<String, String> more) throws Exception {
        Map<String, String> settings = site(origin);
        settings.put("store", storeAddress().toString());
        settings.put("proof-seconds", "600");
        settings.putAll(more);
        WebServer node = web(Ports.free(), "/", settings); // It may restart, and needs the same port then.
        awaitHealth(node, "ok");
        return node;
    }

    /** Each request goes to the next node, and to another only if that one refuses the connection. */
    void roundRobin(WebServer... nodes) throws IOException {
        balance("", ports(nodes));
    }

    /** The balancer of docs/operating/proxies.md, which also tries another node after a 503. */
    void roundRobinWithRetries(WebServer... nodes) throws IOException {
        roundRobinWithRetries(ports(nodes));
    }

    void roundRobinWithRetries(int... ports) throws IOException {
        balance("""
                proxy_next_upstream error timeout http_503;
                location /.well-known/sporf/ {
                    proxy_pass http://shop;
                    proxy_next_upstream error timeout http_503 non_idempotent;
                    proxy_connect_timeout 2s;
                    proxy_read_timeout 25s;
                }
                """, ports);
    }

    /** Fetches from one node, as if the balancer had chosen it. */
    Fetched fetchFrom(WebServer node, String path) throws Exception {
        return Fetched.from(newVerifier().prepare("GET", origin.resolve(path)), node.url(path));
    }

    static void awaitHealth(WebServer node, String status) {
        eventually().until(() -> health(node).get("status").asText().equals(status));
    }

    static String logPath(WebServer node) throws Exception {
        JsonNode health = health(node);
        return ENDPOINTS + "log/" + health.get("node").asText() + "/"
                + health.get("boot").asText() + "/app?from=0";
    }

    /** Waits until {@code other} gives the same bytes at this path as {@code owner}. */
    static void awaitSameAnswer(WebServer owner, WebServer other, String path) throws Exception {
        HttpResponse<byte[]> own = plain(owner.url(path));
        assertThat(own.statusCode()).isEqualTo(200);
        eventually()
                .untilAsserted(() -> assertThat(plain(other.url(path)).body()).isEqualTo(own.body()));
    }

    /** How often the store has run a command. */
    static long calls(Jedis redis, String command) {
        Matcher calls =
                Pattern.compile("cmdstat_" + command + ":calls=([0-9]+)").matcher(redis.info("commandstats"));
        assertThat(calls.find()).as(command).isTrue();
        return Long.parseLong(calls.group(1));
    }

    private static JsonNode health(WebServer node) throws Exception {
        return new ObjectMapper().readTree(plain(node.url(ENDPOINTS + "health")).body());
    }

    URI storeAddress() {
        return URI.create("redis://:" + PASSWORD + "@" + Daemon.HOST + ":" + storePort);
    }

    private static int[] ports(WebServer... nodes) {
        return Stream.of(nodes).mapToInt(WebServer::port).toArray();
    }

    private void balance(String directives, int... ports) throws IOException {
        String servers = IntStream.of(ports)
                .mapToObj(port -> "server 127.0.0.1:" + port + " max_fails=0;")
                .collect(Collectors.joining(" "));
        nginx(origin.getPort(), """
                upstream shop { %s }
                server {
                    listen 127.0.0.1:%d;
                    proxy_http_version 1.1;
                    location / { proxy_pass http://shop; }
                    %s
                }
                """.formatted(servers, origin.getPort(), directives));
    }
}
