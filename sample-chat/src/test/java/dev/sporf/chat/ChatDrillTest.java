package dev.sporf.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.SigningKey;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.attest.testing.ChildJvm;
import dev.sporf.attest.testing.Ports;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two servers in processes of their own, while users write to both, readers open the room, and an impostor delivers
 * forgeries. In the end, each server must show every acknowledged message exactly once, and no forgery.
 */
@Tag("drill")
class ChatDrillTest {
    private static final String FORGED = "forged";
    private static final int WRITERS = 3;
    private static final int ROUNDS = Integer.getInteger("sporf.drill.rounds", 3);

    private final Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
    private final AtomicInteger texts = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> users = new ArrayList<>();
    private final List<Side> sides = new ArrayList<>();
    private volatile boolean closing;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        URI northUrl = freeAddress();
        URI southUrl = freeAddress();
        sides.add(new Side(folder, "north", northUrl, "south", southUrl));
        sides.add(new Side(folder, "south", southUrl, "north", northUrl));
        for (Side side : sides) {
            side.start();
        }
        for (Side side : sides) {
            for (int i = 0; i < WRITERS; i++) {
                repeat(60, side::say);
            }
            repeat(300, side::read);
            repeat(700, side::forge);
        }
    }

    @AfterEach
    void stop() {
        closing = true;
        threads.shutdownNow();
        sides.forEach(side -> side.jvm.close());
    }

    @Test
    void eitherServerIsKilledInMidBurst() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            for (Side side : sides) {
                side.awaitAcknowledgements();
                side.jvm.kill();
                side.jvm.start();
            }
        }
        audit();
    }

    @Test
    void eitherDiskFills() throws Exception {
        for (Side side : sides) {
            side.awaitAcknowledgements();
            // The write that meets the limit is torn.
            side.jvm.limitFiles(Files.size(side.state.resolve("chat.mv.db")) + 5000);
            side.awaitRefusals();
            side.jvm.limitFiles(0);
            side.awaitRefusals();
            side.jvm.liftFileLimit();
            side.awaitAcknowledgements();
        }
        audit();
    }

    private void audit() throws Exception {
        for (Side side : sides) {
            side.awaitAcknowledgements();
        }
        closing = true;
        for (Future<?> user : users) {
            user.get(60, TimeUnit.SECONDS);
        }
        for (Side side : sides) {
            Eventually.holds(
                    "every acknowledged message is delivered",
                    () -> side.read() && side.shown.containsAll(acknowledged));
        }
        for (Side side : sides) {
            side.jvm.kill();
            // From the disk, since a server that lost a message may have shown it before.
            List<String> stored = side.stored();
            assertThat(stored).containsAll(acknowledged).doesNotHaveDuplicates().doesNotContain(FORGED);
            assertThat(stored).containsAll(side.shown);
            System.out.printf(
                    "%s has all %d acknowledged messages of %d tried, and %d more%n",
                    side.state.getFileName(), acknowledged.size(), texts.get(), stored.size() - acknowledged.size());
        }
    }

    /** A refused or broken connection is the fault at work. A timeout is a hang. */
    private void repeat(int pauseMillis, Callable<?> call) {
        users.add(threads.submit(() -> {
            while (!closing) {
                try {
                    call.call();
                } catch (HttpTimeoutException e) {
                    throw new AssertionError("a request hung", e);
                } catch (IOException away) {
                    Thread.sleep(200);
                }
                Thread.sleep(pauseMillis);
            }
            return null;
        }));
    }

    private static URI freeAddress() throws IOException {
        return URI.create("http://127.0.0.1:" + Ports.free());
    }

    private final class Side {
        final Path state;
        final ChildJvm jvm;
        final Queue<String> shown = new ConcurrentLinkedQueue<>();

        private final URI url;
        private final String peer;
        private final AtomicInteger accepted = new AtomicInteger();
        private final AtomicInteger refused = new AtomicInteger();
        private SporfClient client;
        private long lastRead;

        Side(Path folder, String name, URI url, String peer, URI peerUrl) throws IOException {
            this.url = url;
            this.peer = peer;
            state = Files.createDirectory(folder.resolve(name));
            SigningKey.generate(state.resolve(ChatServer.KEY_FILE));
            jvm = new ChildJvm(
                    state, ChatServer.class.getName(), List.of(name, url.toString(), peer, peerUrl.toString()));
        }

        void start() throws IOException {
            jvm.start();
            client = SporfClient.builder(Policy.read(state.resolve("policy.json")))
                    .timeout(Duration.ofSeconds(20))
                    .build();
        }

        boolean say() throws Exception {
            String text = "message " + texts.incrementAndGet();
            boolean stored = post("/api/rooms/lobby", Map.of("user", "alice", "text", text)) == 200;
            (stored ? accepted : refused).incrementAndGet();
            return stored && acknowledged.add(text);
        }

        int forge() throws Exception {
            try (Outbox impostor = Outbox.builder(SigningKey.generate(), Chat.CONTEXT, SequenceStore.inMemory())
                    .build()) {
                Envelope envelope = impostor.send("bob@" + peer, "lobby", FORGED.getBytes(UTF_8))
                        .join();
                return post(
                        "/api/federation",
                        Map.of("envelopes", List.of(Base64.getEncoder().encodeToString(envelope.toBytes()))));
            }
        }

        synchronized boolean read() throws Exception {
            VerifiedResponse<byte[]> response =
                    client.send(HttpRequest.newBuilder(url.resolve("/api/rooms/lobby?after=" + lastRead))
                            .build());
            for (JsonNode entry : JsonServlet.JSON.readTree(response.body()).path("entries")) {
                lastRead = entry.get("id").asLong();
                if (entry.has("envelope")) {
                    shown.add(text(entry.get("envelope").binaryValue()));
                }
            }
            return response.statusCode() == 200;
        }

        List<String> stored() throws Exception {
            List<String> all = new ArrayList<>();
            try (var connection = DriverManager.getConnection("jdbc:h2:" + state.resolve("chat"))) {
                for (byte[] envelope : new Sql(connection)
                        .list("SELECT envelope FROM history WHERE envelope IS NOT NULL", row -> row.getBytes(1))) {
                    all.add(text(envelope));
                }
            }
            return all;
        }

        void awaitAcknowledgements() throws Exception {
            await("posts are stored", accepted);
        }

        void awaitRefusals() throws Exception {
            await("posts are refused", refused);
        }

        private void await(String what, AtomicInteger count) throws Exception {
            int target = count.get() + 12;
            try {
                Eventually.holds(what, () -> count.get() >= target);
                System.out.println(state.getFileName() + ": " + what);
            } catch (AssertionError e) {
                throw new AssertionError(jvm.output(), e);
            }
        }

        private int post(String path, Object json) throws Exception {
            return client.send(HttpRequest.newBuilder(url.resolve(path))
                            .header("Content-Type", "application/json")
                            .POST(HttpRequest.BodyPublishers.ofByteArray(JsonServlet.JSON.writeValueAsBytes(json)))
                            .build())
                    .statusCode();
        }

        private static String text(byte[] envelope) throws Exception {
            return new String(Envelope.parse(envelope).payload(), UTF_8);
        }
    }
}
