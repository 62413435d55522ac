package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/guides/channels.md, and checks that the page still shows them. */
class ManualTest {
    private final JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:manual", "", "");
    private final SigningKey key = SigningKey.generate();
    private final VerifyingKey serverA = key.verifyingKey();
    private final Recorder listener = new Recorder();
    private final List<String> shown = new ArrayList<>();
    private final Consumer<String> screen = shown::add;

    private interface History {
        void insert(Connection connection, Envelope envelope);
    }

    @AfterEach
    void disconnect() {
        database.dispose();
    }

    private byte[] send(byte[] text) throws Exception {
        List<byte[]> wire = new ArrayList<>();
        Consumer<byte[]> transport = wire::add;
        SequenceStore sent = SequenceStore.jdbc(database, "sent_sequences");
        try (Outbox outbox = Outbox.builder(key, "chat", sent).build()) {
            Envelope envelope = outbox.send("alice@a.example", "lobby", text).join();
            transport.accept(envelope.toBytes());
        }
        return wire.get(0);
    }

    @Test
    void sendsAndReceives() throws Exception {
        byte[] bytes = send(new byte[1]);
        KeyRing keys = KeyRing.of(serverA);
        SenderTrust senders = (signer, sender) -> signer.equals(serverA) && sender.endsWith("@a.example");
        SequenceStore seen = SequenceStore.jdbc(database, "seen_sequences");
        try (Inbox inbox = Inbox.builder(keys, senders, "chat", seen).build(listener)) {
            inbox.receive(Envelope.parse(bytes));
            try (Watch lobby = inbox.open("lobby")) {
                screen.accept(lobby.backlog().join().toString());
            }
        }
        assertThat(listener.take()).containsExactly("alice@a.example 1");
        assertThat(shown).containsExactly("1 message, 1 signature check");
    }

    @Test
    void writesHistoryInTheStoresTransaction() throws Exception {
        List<Envelope> stored = Fixture.fromAlice("lobby", 3);
        KeyRing keys = Fixture.KEYS;
        SenderTrust senders = Fixture.SENDERS;
        List<Envelope> written = new ArrayList<>();
        History history = (connection, envelope) -> written.add(envelope);
        SequenceStore seen = SequenceStore.jdbc(database, "seen_sequences", (connection, deliveries) -> {
            for (Delivery delivery : deliveries) {
                history.insert(connection, delivery.envelope());
            }
        });
        try (Inbox inbox = Inbox.builder(keys, senders, "chat", seen)
                .gapTimeout(Duration.ZERO)
                .build(listener)) {
            stored.forEach(inbox::receive);
            try (Watch lobby = inbox.open("lobby")) {
                screen.accept(lobby.backlog().join().toString());
            }
        }
        assertThat(written).isEqualTo(stored);
        assertThat(shown).containsExactly("3 messages, 1 signature check");
    }

    @Test
    void thePageShowsThisCode() throws Exception {
        Path root = Path.of(System.getProperty("sporf.root"));
        String source = Files.readString(
                        root.resolve("sdk-messaging/src/test/java/dev/sporf/messaging/ManualTest.java"))
                .replaceAll("\\s", "");
        List<String> examples = Pattern.compile("(?s)```java(.*?)```")
                .matcher(Files.readString(root.resolve("docs/guides/channels.md")))
                .results()
                .map(block -> block.group(1).replaceAll("\\s", ""))
                .toList();

        assertThat(examples).isNotEmpty().allMatch(source::contains);
    }
}
