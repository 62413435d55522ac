package dev.sporf.chat.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.Verdict;
import dev.sporf.chat.Eventually;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The demo's servers over HTTP, judged by the Java verifier. */
class ServersTest {
    private static Demo.Settings settings;
    private static Demo demo;
    private static Visitor north;
    private static Visitor south;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        settings = new Demo.Settings(0, folder.resolve("demo state"), "software", 0);
        launch();
    }

    private static void launch() throws Exception {
        demo = Demo.start(settings);
        north = new Visitor(demo.north);
        south = new Visitor(demo.south);
    }

    @AfterAll
    static void stop() {
        demo.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/chat.js", "/demo/panel.js", "/policy.json", "/api/server", "/api/none", "/none"})
    void onePolicyAttestsEveryResponseOfBothServers(String path) throws Exception {
        for (Visitor visitor : List.of(north, south)) {
            var response = visitor.attested(path);
            Verdict verdict = response.verdict();
            assertThat(verdict.level()).isEqualTo(Level.ATTESTED);
            assertThat(verdict.softwareAttester()).isTrue();
            assertThat(response.statusCode()).isEqualTo(path.endsWith("none") ? 404 : 200);
        }
    }

    @Test
    void aBurstWaitsUnverifiedUntilItsRoomIsOpened() throws Exception {
        assertThat(north.order("burst", "builds")).isEqualTo(200);
        Eventually.holds("the burst arrives", () -> north.waitingIn("builds") == 214);

        assertThat(north.read("builds"))
                .hasSize(215)
                .startsWith("builder@south: Test 1 of 214 passed.")
                .endsWith("north checked what was waiting: 214 messages, 1 signature check");
        assertThat(north.waitingIn("builds")).isZero();
    }

    @Test
    void theRoomsAreSentAtOnceAndAfterEachMessage() throws Exception {
        try (var changes = south.client.stream(south.request("/api/changes").build(), Level.ATTESTED)) {
            String first = changes.nextEvent().orElseThrow().data();
            assertThat(Visitor.JSON.readTree(first).findValuesAsText("name")).contains("lobby");
            assertThat(south.say("lobby", "bob", "anyone?")).isEqualTo(200);
            Eventually.holds(
                    "another list",
                    () -> !changes.nextEvent().orElseThrow().data().equals(first));
        }
    }

    @Test
    void aTamperedEventIsRejected() throws Exception {
        try (var changes =
                south.client.stream(south.request("/api/changes?tamper").build(), Level.SIGNED)) {
            assertThatThrownBy(changes::nextEvent).hasMessageContaining("body changed");
        }
    }

    @Test
    void aMessageForAServerThatIsDownOutlivesARestartOfBoth() throws Exception {
        var key = demo.north.member().key();
        demo.south.switchOff();
        assertThat(north.say("random", "zoë", "are you there? 👋")).isEqualTo(200);
        demo.close();
        launch();
        assertThat(north.say("random", "zoë", "back")).isEqualTo(200);

        Eventually.holds("both arrive", () -> south.waitingIn("random") == 2);
        assertThat(south.read("random"))
                .startsWith("zoë@north: are you there? 👋", "zoë@north: back")
                .hasSize(3);
        assertThat(north.read("random")).containsExactly("zoë@north: are you there? 👋", "zoë@north: back");
        assertThat(north.read("lobby"))
                .filteredOn(line -> line.contains("Welcome!"))
                .hasSize(1);
        assertThat(demo.north.member().key()).isEqualTo(key);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/server?", "/?", "/api/rooms/lobby?after=0&"})
    void aTamperedResponseIsRejected(String address) throws Exception {
        north.attested(address + "untampered");
        assertThatThrownBy(() -> north.attested(address + "tamper"))
                .isInstanceOfSatisfying(
                        RejectedException.class, e -> assertThat(e.reason()).isEqualTo(Cause.BAD_SIGNATURE));
    }

    @Test
    void aForgeryIsRefused() throws Exception {
        assertThat(north.order("forge", "lobby")).isEqualTo(200);
        assertThat(north.read("lobby")).anyMatch(line -> line.startsWith("north refused a message"));
    }

    @Test
    void anUnapprovedFileIsNamedUntilTheMachineReboots() throws Exception {
        assertThat(north.order("load", "lobby")).isEqualTo(200);
        assertThatThrownBy(() -> north.attested("/api/server")).isInstanceOfSatisfying(RejectedException.class, e -> {
            assertThat(e.reason()).isEqualTo(Cause.UNAPPROVED_SOFTWARE);
            assertThat(e.path().orElseThrow()).endsWith("unapproved-plugin.jar");
        });
        assertThat(south.say("lobby", "bob", "south is unaffected")).isEqualTo(200);

        assertThat(north.order("reboot", "lobby")).isEqualTo(200);
        Eventually.holds("north is attested again", () -> {
            try {
                return north.attested("/api/server").statusCode() == 200;
            } catch (IOException notYet) {
                return false;
            }
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /api/rooms/lobby | {"user": "a", "text": " "}     | 400 | a message has 1 to 2000 characters
            /api/rooms/lobby | {"user": "a@south", "text": "x"} | 400 | a name has 1 to 32 characters
            /api/rooms/lobby | {"user": "\\ud800", "text": "x"} | 400 | a name has 1 to 32 characters
            /api/rooms/lobby | {"user": 7, "text": "x"}       | 400 | needs the string
            /api/rooms/lobby | ''                             | 400 | needs the string
            /api/rooms/lobby | {"user":                       | 400 | not JSON
            /api/rooms/lobby | {"user": "a", "text": "x", "id": ""} | 400 | an id has 1 to 64
            /api/rooms/attic | {"user": "a", "text": "x"}     | 404 | no such room
            /api/federation  | {"envelopes": ["AAAA"]}        | 400 | not an envelope
            /api/federation  | {"envelopes": ["?"]}           | 400 | not an envelope
            /api/federation  | {}                             | 400 | needs an array
            /demo/api/forge  | {"room": ""}                   | 404 | no such room
            """)
    void aBadRequestIsToldWhy(String path, String json, int status, String reason) throws Exception {
        var response = Visitor.unverified(north.post(path, json));
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).contains(reason);
    }

    @Test
    void sizesAreLimited() throws Exception {
        assertThat(north.say("lobby", "界".repeat(32), "界".repeat(2000))).isEqualTo(200);
        Eventually.holds(
                "the longest message arrives",
                () -> south.read("lobby").stream().anyMatch(line -> line.endsWith("界")));
        assertThat(north.say("lobby", "a".repeat(33), "x")).isEqualTo(400);
        assertThat(north.say("lobby", "a", "x".repeat(2001))).isEqualTo(400);
        assertThat(north.say("lobby", "a", "x".repeat(17_000))).isEqualTo(413);
    }

    @Test
    void otherSitesCannotWrite() throws Exception {
        String json = "{\"user\": \"mallory\", \"text\": \"x\"}";
        for (String path : List.of("/api/rooms/lobby", "/demo/api/load")) {
            var fromAForm = north.post(path, json).setHeader("Content-Type", "text/plain");
            var fromNextDoor =
                    north.post(path, json).header("Origin", demo.south.origins().get(0));
            assertThat(Visitor.unverified(fromAForm).statusCode()).isEqualTo(403);
            assertThat(Visitor.unverified(fromNextDoor).statusCode()).isEqualTo(403);
        }
        assertThat(north.read("lobby")).noneMatch(line -> line.contains("mallory"));

        var own = north.post("/api/rooms/lobby", json.replace("mallory", "alice"))
                .header("Origin", demo.north.origins().get(0));
        assertThat(Visitor.unverified(own).statusCode()).isEqualTo(200);
    }

    @Test
    void anotherNameForThisAddressGetsNothing() throws Exception {
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), demo.north.url().getPort())) {
            socket.getOutputStream().write("GET /api/server HTTP/1.0\r\nHost: rebound.example\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403")
                    .doesNotContain("lobby");
        }
    }

    @Test
    void thePageHasAStrictPolicy() throws Exception {
        assertThat(north.attested("/")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for")
                .doesNotContain("unsafe");
    }
}
