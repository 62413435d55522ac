package dev.sporf.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SigningKey;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server's messages. Only a chat with no peers says anything, so nothing goes to the members' address. */
class ChatTest {
    private static final URI UNUSED = URI.create("http://localhost/");

    private final SigningKey northKey = SigningKey.generate();
    private final SigningKey southKey = SigningKey.generate();
    private final Outbox south = outbox(southKey);

    @TempDir
    Path folder;

    private Store store;
    private Chat north;

    @BeforeEach
    void start() throws SQLException {
        store = Store.open(folder);
        List<Member> peers = List.of(new Member("south", UNUSED, southKey.verifyingKey()));
        north = new Chat(new Member("north", UNUSED, northKey.verifyingKey()), northKey, peers, store);
    }

    @AfterEach
    void stop() {
        north.close();
        store.close();
    }

    @Test
    void aBacklogWaitsAcrossARestartAndCostsOneCheck() throws Exception {
        for (int batch = 0; batch < 20; batch++) {
            north.receive(batch(south, "bob@south", 3));
        }
        north.read("builds", 0);
        stop();
        start();
        assertThat(lobby())
                .extracting(Store.Room::unverified, Store.Room::latest)
                .containsExactly(60, 0L);

        assertThat(lines())
                .hasSize(61)
                .last()
                .isEqualTo("north checked what was waiting: 60 messages, 1 signature check");
        assertThat(lobby().unverified()).isZero();
    }

    @Test
    void concurrentPostsAreStoredInTheOrderOfTheirNumbers() throws Exception {
        north.close();
        north = new Chat(north.self, northKey, List.of(), store);
        Callable<Boolean> post = () -> {
            north.say("lobby", List.of(new Post("alice", "hello")));
            return true;
        };
        together(200, post);

        assertThat(lines())
                .isEqualTo(IntStream.rangeClosed(1, 200)
                        .mapToObj(number -> "alice@north " + number)
                        .toList());
    }

    @Test
    void aRetriedPostIsStoredOnceAndSkipsNoNumber() throws Exception {
        north.close();
        north = new Chat(north.self, northKey, List.of(), store);
        Post hello = new Post("alice", "hello");
        together(16, () -> {
            north.sayOnce("lobby", hello, "first");
            return true;
        });
        stop();
        store = Store.open(folder);
        north = new Chat(north.self, northKey, List.of(), store);
        north.sayOnce("lobby", hello, "first");
        north.sayOnce("lobby", hello, "second");

        assertThat(lines()).containsExactly("alice@north 1", "alice@north 2");
        assertThat(north.read("lobby", 0).entries())
                .extracting(Store.Entry::post)
                .containsExactly("first", "second");
        for (Post other : List.of(new Post("alice", "bye"), new Post("bob", "hello"))) {
            assertThatThrownBy(() -> north.sayOnce("lobby", other, "first")).hasMessage("another message has this id");
        }
        assertThatThrownBy(() -> north.sayOnce("builds", hello, "first")).hasMessage("another message has this id");
    }

    private static void together(int times, Callable<Boolean> work) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try {
            for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(times, work))) {
                done.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aRepeatedDeliveryShowsOnceEvenAfterARestart() throws Exception {
        List<Envelope> envelopes = batch(south, "bob@south", 2);
        north.receive(envelopes);
        north.read("lobby", 0);
        stop();
        start();
        north.receive(envelopes);

        assertThat(lines()).filteredOn(line -> !line.contains("checked")).containsExactly("bob@south 1", "bob@south 2");
    }

    @Test
    void anAlteredCopyIsRefusedAndDoesNotDisplaceTheGenuineMessage() throws Exception {
        Envelope genuine = batch(south, "bob@south", 1).get(0);
        byte[] altered = genuine.toBytes();
        altered[genuine.signedBytes().length - 1] ^= 1;
        north.receive(List.of(Envelope.parse(altered), genuine));

        assertThat(north.read("lobby", 0).entries().get(0).envelope()).isEqualTo(genuine.toBytes());
        assertThat(lines()).hasSize(3).element(1).asString().startsWith("north refused a message");
    }

    @Test
    void aKeySpeaksOnlyForItsOwnUsers() throws Exception {
        north.receive(batch(south, "alice@north", 1));
        north.receive(batch(outbox(SigningKey.generate()), "bob@south", 1));

        assertThat(lines())
                .hasSize(3)
                .filteredOn(line -> line.startsWith("north refused"))
                .hasSize(2);
    }

    @Test
    void aFloodOfForgeriesLeavesFewWarnings() throws Exception {
        north.receive(batch(outbox(SigningKey.generate()), "bob@south", 50));

        assertThat(lines()).hasSize(12).contains("north had 40 more such warnings");
    }

    @Test
    void aGapIsReportedAndMayBeFilledLater() throws Exception {
        List<Envelope> envelopes = batch(south, "bob@south", 3);
        north.receive(List.of(envelopes.get(0), envelopes.get(2)));
        assertThat(lines()).contains("north has not received messages 2 to 2 of bob@south");

        north.receive(List.of(envelopes.get(1)));
        assertThat(lines()).contains("bob@south 2");
    }

    @Test
    void aFullRoomIsVerifiedUnopenedAndItsHistoryComesInPages() throws Exception {
        north.receive(batch(south, "bob@south", 5_000));
        assertThat(lobby().unverified()).isEqualTo(5_000);
        north.receive(batch(south, "bob@south", 1));
        assertThat(lobby().unverified()).isZero();

        assertThat(north.read("lobby", 0).truncated()).isTrue();
        assertThat(lines())
                .hasSize(500)
                .endsWith("bob@south 5001", "north checked what was waiting: 5001 messages, 1 signature check");
        assertThat(north.read("lobby", lobby().latest() - 1).truncated()).isFalse();
        assertThat(north.readBetween("lobby", 0, 502).truncated()).isTrue();
        assertThat(north.readBetween("lobby", 0, 501).truncated()).isFalse();
        assertThat(north.readBetween("lobby", 1, 4).entries())
                .extracting(Store.Entry::id)
                .containsExactly(2L, 3L);
    }

    @Test
    void anOversizedEnvelopeOrAnUnknownRoomIsNotStored() throws Exception {
        var large = south.send("bob@south", "lobby", new byte[10_000]);
        var astray = south.send("bob@south", "attic", new byte[1]);
        south.process();

        assertThatThrownBy(() -> north.receive(List.of(large.join()))).hasMessageContaining("at most 10000 bytes");
        assertThatThrownBy(() -> north.receive(List.of(astray.join()))).hasMessage("there is no such room");
        assertThat(lobby().unverified()).isZero();
    }

    @Test
    void aDatabaseOfAnotherVersionIsRefused() throws Exception {
        stop();
        try (Connection connection = DriverManager.getConnection("jdbc:h2:" + folder.resolve("chat"))) {
            new Sql(connection).run("UPDATE schema_version SET version = 3");
        }
        assertThatThrownBy(() -> Store.open(folder)).hasMessageContaining("schema version 3, not 2");
    }

    private static Outbox outbox(SigningKey key) {
        return Outbox.builder(key, Chat.CONTEXT, SequenceStore.inMemory())
                .queue(queue -> queue.manual())
                .build();
    }

    private static List<Envelope> batch(Outbox outbox, String sender, int size) {
        List<CompletableFuture<Envelope>> signing = IntStream.range(0, size)
                .mapToObj(i -> outbox.send(sender, "lobby", "hello".getBytes(UTF_8)))
                .toList();
        outbox.process();
        return signing.stream().map(CompletableFuture::join).toList();
    }

    private Store.Room lobby() throws SQLException {
        return store.rooms().get(0);
    }

    /** Opens the lobby. A message is its sender and number. */
    private List<String> lines() throws Exception {
        List<String> lines = new ArrayList<>();
        for (Store.Entry entry : north.read("lobby", 0).entries()) {
            if (entry.envelope() == null) {
                lines.add(Objects.requireNonNullElse(entry.note(), entry.warning()));
            } else {
                Envelope envelope = Envelope.parse(entry.envelope());
                lines.add(envelope.sender() + " " + envelope.sequence());
            }
        }
        return lines;
    }
}
