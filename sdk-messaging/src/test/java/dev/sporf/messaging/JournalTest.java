package dev.sporf.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
    private static final String JOURNAL = "sender = CHAR(9) || 'journal'";
    private static final List<StreamId> STREAMS = IntStream.range(0, 200)
            .mapToObj(i -> new StreamId("zoë & 🙂", "a|b %20+" + i))
            .toList();

    private final JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:" + UUID.randomUUID(), "", "");

    @AfterEach
    void disconnect() {
        database.dispose();
    }

    private SequenceStore open() throws SQLException {
        return SequenceStore.jdbc(database, "seen");
    }

    private static Map<StreamId, Sequences> upTo(long last, List<StreamId> streams) {
        Map<StreamId, Sequences> states = new HashMap<>();
        streams.forEach(stream -> states.put(stream, Sequences.sent(7, last)));
        return states;
    }

    private int count(String condition) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT COUNT(*) FROM seen WHERE " + condition)) {
            rows.next();
            return rows.getInt(1);
        }
    }

    private SequenceStore withAJournal() throws Exception {
        SequenceStore store = open();
        store.save(upTo(1, STREAMS));
        store.save(upTo(2, STREAMS));
        return store;
    }

    private static void assertHolds(SequenceStore store, Map<StreamId, Sequences> states) throws IOException {
        assertThat(store.loadAll(states.keySet())).isEqualTo(states);
    }

    private interface Watcher {
        /** Returns whether the call goes on to the connection. */
        boolean allows(Connection real, String method) throws Exception;
    }

    private static DataSource watched(Callable<Connection> connections, Watcher watcher) {
        ClassLoader loader = JournalTest.class.getClassLoader();
        return (DataSource) Proxy.newProxyInstance(loader, new Class<?>[] {DataSource.class}, (a, b, c) -> {
            Connection real = connections.call();
            return Proxy.newProxyInstance(loader, new Class<?>[] {Connection.class}, (proxy, method, values) -> {
                try {
                    return watcher.allows(real, method.getName()) ? method.invoke(real, values) : null;
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });
        });
    }

    @Test
    void busyStreamsShareRowsAndOutliveARestart() throws Exception {
        withAJournal();
        assertThat(count(JOURNAL)).isBetween(2, STREAMS.size() / 10);
        assertThat(count("used LIKE '%1-1/'")).isEqualTo(STREAMS.size());
        assertHolds(open(), upTo(2, STREAMS));
    }

    @Test
    void aFewStreamsNeverStartAJournal() throws Exception {
        SequenceStore store = open();
        for (int last = 1; last <= 3; last++) {
            store.save(upTo(last, STREAMS.subList(0, JdbcStore.MANY - 1)));
        }
        assertThat(count(JOURNAL)).isZero();
    }

    @Test
    void aFullJournalMovesToTheStreamsOwnRows() throws Exception {
        SequenceStore store = withAJournal();
        List<StreamId> one = STREAMS.subList(0, 1);
        int last = 2;
        for (int pages = count(JOURNAL) - 1; pages <= Journal.MAX_PAGES; pages++) {
            store.save(upTo(++last, one));
        }
        assertThat(count(JOURNAL)).isZero();
        Map<StreamId, Sequences> expected = upTo(2, STREAMS);
        expected.putAll(upTo(last, one));
        assertHolds(store, expected);
        assertHolds(open(), expected);
    }

    @Test
    void storesThatServeByTurnsSeeEachOthersSaves() throws Exception {
        List<SequenceStore> stores = List.of(open(), open());
        Map<StreamId, Sequences> expected = new HashMap<>();
        Random random = new Random(1);
        List<StreamId> streams = new ArrayList<>(STREAMS);
        for (int last = 1; last <= 200; last++) {
            Collections.shuffle(streams, random);
            Map<StreamId, Sequences> changes = upTo(last, streams.subList(0, random.nextInt(1, 2 * JdbcStore.MANY)));
            stores.get(random.nextInt(2)).save(changes);
            expected.putAll(changes);
            assertHolds(stores.get(random.nextInt(2)), expected);
        }
        assertThat(count(JOURNAL)).isPositive();
    }

    @Test
    void loadsGoOnWhileOtherStreamsAreSavedThroughOneConnectionOrTwo() throws Exception {
        SequenceStore store = withAJournal();
        for (int connections = 1; connections <= 2; connections++) {
            database.setMaxConnections(connections);
            CompletableFuture<?> saving = CompletableFuture.runAsync(() -> {
                for (int last = 3; last < 50; last++) {
                    try {
                        store.save(upTo(last, STREAMS.subList(100, 200)));
                    } catch (IOException e) {
                        throw new AssertionError(e);
                    }
                }
            });
            do {
                assertHolds(store, upTo(2, STREAMS.subList(0, 100)));
            } while (!saving.isDone());
            saving.join();
        }
    }

    @Test
    void aStoreKeepsUpWithAnotherThatNeverPauses() throws Exception {
        SequenceStore busy = withAJournal();
        AtomicInteger last = new AtomicInteger(2);
        DataSource outrun = watched(database::getConnection, (real, method) -> {
            if (method.equals("prepareStatement")) {
                assertThat(last.incrementAndGet()).isLessThan(50);
                busy.save(upTo(last.get(), STREAMS.subList(100, 200)));
            }
            return true;
        });
        SequenceStore store = SequenceStore.jdbc(outrun, "seen");
        Map<StreamId, Sequences> quiet = upTo(9, List.of(new StreamId("alice", "lobby")));
        store.save(quiet);
        assertHolds(store, quiet);
        assertHolds(store, upTo(2, STREAMS.subList(0, 100)));

        assertThatThrownBy(() -> store.save(upTo(1, STREAMS))).hasMessageContaining("another store writes");
        assertHolds(open(), upTo(last.get(), STREAMS.subList(100, 200)));
    }

    /** Tomcat's pool, with auto-commit off, lends a connection as its last borrower left it. */
    @Test
    void aLoadLeavesNoSnapshotForALaterOneToRead() throws Exception {
        try (Connection first = database.getConnection();
                Connection second = database.getConnection()) {
            for (Connection connection : List.of(first, second)) {
                connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                connection.setAutoCommit(false);
            }
            AtomicInteger loans = new AtomicInteger();
            SequenceStore store = SequenceStore.jdbc(
                    watched(
                            () -> loans.incrementAndGet() % 2 == 0 ? first : second,
                            (real, method) -> !method.equals("close")),
                    "seen");
            for (int last = 1; last <= 4; last++) {
                store.save(upTo(last, STREAMS));
                assertHolds(store, upTo(last, STREAMS));
            }
        }
    }

    /** Under JTA, an outbox's load gets the connection of whoever called {@code send}. */
    @Test
    void aLoadLeavesItsCallersTransactionOpen() throws Exception {
        try (Connection shared = database.getConnection();
                Statement statement = shared.createStatement()) {
            SequenceStore store =
                    SequenceStore.jdbc(watched(() -> shared, (real, method) -> !method.equals("close")), "seen");
            shared.setAutoCommit(false);
            statement.execute("INSERT INTO seen VALUES ('the', 'caller', 'v1:')");
            store.load(STREAMS.get(0));
            assertThat(count("TRUE")).isZero();
            shared.commit();
            assertThat(count("TRUE")).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 3", "false, 2"})
    void afterACommitThatThrewTheTableDecides(boolean committed, long last) throws Exception {
        AtomicBoolean failing = new AtomicBoolean();
        DataSource source = watched(database::getConnection, (real, method) -> {
            if (method.equals("commit") && failing.getAndSet(false)) {
                if (committed) {
                    real.commit();
                }
                throw new SQLException("the connection broke");
            }
            return true;
        });
        SequenceStore store = SequenceStore.jdbc(source, "seen");
        store.save(upTo(1, STREAMS));
        store.save(upTo(2, STREAMS));
        failing.set(true);
        assertThatThrownBy(() -> store.save(upTo(3, STREAMS))).hasMessageContaining("the connection broke");
        assertHolds(store, upTo(last, STREAMS));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "DELETE FROM seen WHERE channel = '0' # has lost",
                "DELETE FROM seen WHERE channel = '1' # has lost",
                "DELETE FROM seen WHERE channel = 'head' # has lost",
                "UPDATE seen SET used = 'x' WHERE channel = '0' # is damaged",
                "UPDATE seen SET used = 'AAAA' || SUBSTRING(used, 5) WHERE channel = '1' # is damaged",
                "UPDATE seen SET used = REPLACE(used, ' 400 ', ' 399 ') WHERE channel = 'head' # is damaged",
            })
    void aDamagedJournalIsAFailureAndNotAnOlderState(String damage, String cause) throws Exception {
        withAJournal().save(upTo(3, STREAMS));
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(damage);
        }
        assertThatThrownBy(this::open).hasMessageContaining("journal " + cause);
    }
}
