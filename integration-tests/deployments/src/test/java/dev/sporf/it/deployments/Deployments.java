package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.testing.Programs;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import dev.sporf.prover.internal.policy.PolicyWriter;
import dev.sporf.timeserver.TimeServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A base for tests that start servers. All listen on loopback, and stop when the test ends. */
abstract class Deployments {
    static final String ENDPOINTS = "/.well-known/sporf/";
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Path ROOT = Path.of(System.getProperty("sporf.root"));

    @TempDir
    Path scratch;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final List<Path> stateFolders = new ArrayList<>();

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(90));
    }

    static URI local(int port) {
        return URI.create("http://" + Daemon.HOST + ":" + port);
    }

    static HttpRequest get(URI url) {
        return HttpRequest.newBuilder(url).build();
    }

    /** A request from a client that knows nothing of Sporf. */
    static HttpResponse<byte[]> plain(URI url) throws Exception {
        return HTTP.send(get(url), BodyHandlers.ofByteArray());
    }

    /** Returns the body of a response that was SIGNED at once and ATTESTED later. */
    static String signedThenAttested(VerifiedResponse<byte[]> response) {
        assertThat(response.verdict().level()).isEqualTo(Level.SIGNED);
        assertThat(response.attested().join().level()).isEqualTo(Level.ATTESTED);
        return new String(response.body(), UTF_8);
    }

    static AbstractThrowableAssert<?, ?> assertRejected(Cause cause, ThrowingCallable check) {
        return assertThatThrownBy(check).isInstanceOf(RejectedException.class).hasMessageStartingWith(cause + ":");
    }

    /** Runs a script of {@code src/test/js}, and returns the lines that it printed. */
    static List<String> node(String script, Object... arguments) throws IOException {
        Path folder = ROOT.resolve("integration-tests/deployments/src/test/js");
        String version = Programs.run(folder, "node", "-p", "parseInt(process.versions.node) >= 20")
                .output();
        assumeTrue(version.contains("true"), "Node 20 or later is not installed");
        Object[] command = Stream.concat(Stream.of("node", "--no-warnings", script), Stream.of(arguments))
                .toArray();
        return Programs.run(folder, command).succeeded().lines().toList();
    }

    <T extends AutoCloseable> T closeLater(T part) {
        started.push(part);
        return part;
    }

    @AfterEach
    void stopAll() throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    WebServer web(Map<String, String> settings) throws Exception {
        return web(0, "/", settings);
    }

    /** A server with a key of its own, which {@link #policyFile} approves from now on. */
    WebServer web(int port, String contextPath, Map<String, String> settings) throws Exception {
        return closeLater(new WebServer(newStateFolder(), assets().getParent(), port, contextPath, settings));
    }

    /** A new boot of a server that has stopped. */
    WebServer restart(WebServer old) throws Exception {
        return closeLater(new WebServer(old.state(), assets().getParent(), old.port(), "/", old.settings()));
    }

    TimeServer timeServer() throws IOException {
        return closeLater(TimeServer.start(Map.of(
                "tpm", "software", "port", "0", "state-dir", newStateFolder().toString())));
    }

    /** The folder that every server has at {@code /assets}. */
    Path assets() throws IOException {
        return Files.createDirectories(scratch.resolve("files/assets")).toRealPath();
    }

    /** The settings of a site at this origin whose {@link #assets} are static files. */
    Map<String, String> site(URI origin) throws IOException {
        return new HashMap<>(Map.of("origin", origin.toString(), "static", "/assets=" + assets()));
    }

    static void awaitStatic(URI url) {
        eventually().until(() -> isStatic(plain(url).headers()));
    }

    static boolean isStatic(HttpHeaders headers) {
        return headers.firstValue("Sporf-Proof").orElse("").startsWith("v=2, static");
    }

    /** One policy for all the servers that this test has started. */
    Path policyFile() throws IOException {
        List<PolicyFile> policies = new ArrayList<>();
        for (Path state : stateFolders) {
            policies.add(PolicyFile.parse(Files.readAllBytes(state.resolve("policy.json"))));
        }
        return Files.write(
                Files.createTempFile(scratch, "policy", ".json"), PolicyWriter.toBytes(MatchingPolicy.merge(policies)));
    }

    SporfClient newClient() throws IOException {
        return SporfClient.builder(Policy.read(policyFile())).httpClient(HTTP).build();
    }

    ResponseVerifier newVerifier() throws IOException {
        return ResponseVerifier.builder(Policy.read(policyFile())).build();
    }

    /** nginx with this in its {@code http} block. All else is at its default, but for where it writes. */
    Daemon nginx(int port, String http) throws IOException {
        Path folder = Files.createTempDirectory(scratch, "nginx");
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off;
                master_process off;
                pid nginx.pid;
                error_log stderr;
                events {}
                http {
                    access_log off;
                    client_body_temp_path body;
                    proxy_temp_path proxy;
                    fastcgi_temp_path fastcgi;
                    uwsgi_temp_path uwsgi;
                    scgi_temp_path scgi;
                """ + http + "}\n");
        return closeLater(Daemon.start(folder, port, "nginx", "-p", folder + "/", "-c", "nginx.conf", "-e", "stderr"));
    }

    private Path newStateFolder() throws IOException {
        Path folder = Files.createTempDirectory(scratch, "state");
        stateFolders.add(folder);
        return folder;
    }
}
