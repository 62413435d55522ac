package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdbcStoreTest {
    @TempDir
    Path folder;

    private final Recorder heard = new Recorder();
    private JdbcConnectionPool database;

    @BeforeEach
    void connect() {
        database = JdbcConnectionPool.create("jdbc:h2:" + folder.resolve("chat") + ";WRITE_DELAY=0", "", "");
    }

    @AfterEach
    void disconnect() {
        database.dispose();
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private List<String> offer(SequenceStore store, List<Envelope> envelopes) {
        try (Inbox inbox = Fixture.inbox(store).build(heard)) {
            envelopes.forEach(inbox::receive);
        }
        return heard.take();
    }

    private Envelope send() throws SQLException {
        try (Outbox outbox = Fixture.outbox(ALICE, SequenceStore.jdbc(database, "sent"))) {
            return Fixture.send(outbox, "alice", "lobby");
        }
    }

    @Test
    void bothSidesCarryOnAfterTheDatabaseIsCutOff() throws Exception {
        List<Envelope> before = List.of(send(), send(), send());
        assertThat(offer(SequenceStore.jdbc(database, "seen"), List.of(before.get(0), before.get(2))))
                .containsExactly("alice 1", "gap alice 2-2", "alice 3");

        execute("SHUTDOWN IMMEDIATELY");
        connect();

        assertThat(offer(SequenceStore.jdbc(database, "seen"), List.of(before.get(1), before.get(2), send())))
                .containsExactly("REPLAY alice 3", "late alice 2", "alice 4");
    }

    @Test
    void messagesAndTheirNumbersCommitTogetherOrNotAtAll() throws Exception {
        execute("CREATE TABLE history (sequence BIGINT)");
        AtomicBoolean broken = new AtomicBoolean(true);
        SequenceStore store = SequenceStore.jdbc(database, "seen", (connection, deliveries) -> {
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO history VALUES (?)")) {
                for (Delivery delivery : deliveries) {
                    insert.setLong(1, delivery.envelope().sequence());
                    insert.executeUpdate();
                }
            }
            if (broken.getAndSet(false)) {
                throw new IllegalStateException("after the writes, before the commit");
            }
        });
        List<Envelope> sent = Fixture.fromAlice("lobby", 2);

        assertThat(offer(store, sent)).containsExactly("UNDECIDED alice 1", "UNDECIDED alice 2");
        try (Inbox inbox = Fixture.inbox(store).build(delivery -> {
            throw new IllegalStateException("after the commit");
        })) {
            inbox.receive(sent.get(0));
        }
        assertThat(offer(store, sent)).containsExactly("repeat alice 1", "alice 2");
        assertThat(offer(store, sent)).containsExactly("REPLAY alice 1", "REPLAY alice 2");
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT COUNT(*) FROM history")) {
            rows.next();
            assertThat(rows.getInt(1)).isEqualTo(2);
        }
    }

    private static List<Envelope> oneInEachOf(int channels) {
        try (Outbox outbox = Fixture.outbox(ALICE)) {
            return oneInEachOf(outbox, channels);
        }
    }

    private static List<Envelope> oneInEachOf(Outbox outbox, int channels) {
        List<CompletableFuture<Envelope>> sent = IntStream.range(0, channels)
                .mapToObj(i -> outbox.send("alice", "room " + i, new byte[1]))
                .toList();
        outbox.process();
        return sent.stream().map(CompletableFuture::join).toList();
    }

    private DataSource counting(AtomicInteger connections) {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (proxy, method, values) -> {
                    connections.incrementAndGet();
                    return database.getConnection();
                });
    }

    @Test
    void anOutboxReadsASmallTableOnceAndCarriesOnInEveryChannel() throws Exception {
        for (int restart = 0; restart < 2; restart++) {
            AtomicInteger connections = new AtomicInteger();
            try (Outbox outbox = Fixture.outbox(ALICE, SequenceStore.jdbc(counting(connections), "sent"))) {
                for (long turn = 1; turn <= 2; turn++) {
                    assertThat(oneInEachOf(outbox, 1000))
                            .extracting(Envelope::sequence)
                            .containsOnly(2L * restart + turn);
                }
            }
            assertThat(connections).hasValueLessThan(2 * ReadAhead.AFTER_LOADS);
        }
    }

    @Test
    void anOutboxThatForgetsACounterNoLongerTrustsWhatItReadAhead() throws Exception {
        try (Outbox outbox = Fixture.outbox(ALICE, SequenceStore.jdbc(database, "sent"))) {
            oneInEachOf(outbox, Numbering.MAX_IDLE + 200);
            assertThat(oneInEachOf(outbox, 200)).extracting(Envelope::sequence).containsOnly(2L);
        }
    }

    @Test
    void aRoundTakesThreeConnectionsHoweverManyItsChannels() throws Exception {
        AtomicInteger connections = new AtomicInteger();
        SequenceStore store = SequenceStore.jdbc(counting(connections), "seen");
        List<Envelope> sent = oneInEachOf(300);
        connections.set(0);

        assertThat(offer(store, sent)).hasSize(300).containsOnly("alice 1");
        assertThat(connections).hasValue(3);
        assertThat(offer(store, sent)).hasSize(300).containsOnly("REPLAY alice 1");
    }

    @Test
    void aDamagedRowFailsOnlyItsOwnStream() throws Exception {
        SequenceStore store = SequenceStore.jdbc(database, "seen");
        execute("INSERT INTO seen VALUES ('alice', 'room 1', 'damaged')");

        assertThat(offer(store, oneInEachOf(3))).containsExactlyInAnyOrder("alice 1", "UNDECIDED alice 1", "alice 1");
    }

    @Test
    void aDatabaseThatIgnoresCaseIsNamed() throws Exception {
        execute("SET IGNORECASE TRUE");
        SequenceStore store = SequenceStore.jdbc(database, "seen");
        store.save(Map.of(new StreamId("alice", "lobby"), Sequences.parse("v1:1-7")));

        assertThatThrownBy(() -> store.load(new StreamId("Alice", "lobby")))
                .hasMessageContaining("must compare names exactly");
        assertThatThrownBy(() -> store.save(Map.of(new StreamId("Alice", "lobby"), Sequences.parse("v1:1-1"))))
                .hasMessageContaining("must compare names exactly");
    }

    @Test
    void namesStayTextAndAreComparedExactly() throws Exception {
        SequenceStore store = SequenceStore.jdbc(database, "seen");
        StreamId stream = new StreamId("o'hara; --", "x".repeat(255));
        store.save(Map.of(stream, Sequences.parse("v1:1-7")));

        assertThat(store.load(stream)).isEqualTo(Sequences.parse("v1:1-7"));
        assertThat(store.load(new StreamId("O'Hara; --", stream.channel()))).isEqualTo(Sequences.NONE);
        assertThatThrownBy(() -> SequenceStore.jdbc(database, "seen; DROP TABLE seen"))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aDamagedRowIsAFailureAndNotAFreshStream() throws Exception {
        send();
        execute("UPDATE sent SET used = ''");

        assertThatThrownBy(this::send)
                .hasCauseInstanceOf(IOException.class)
                .hasMessageContaining("cannot load the sequence numbers of alice in lobby");
    }
}
