package dev.sporf.chat;

import dev.sporf.VerificationException;
import dev.sporf.messaging.Delivery;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.SequenceStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;

/** One server's H2 database, as {@code schema.sql} describes it. A write returns once it is on disk. Thread-safe. */
public final class Store implements AutoCloseable {
    private static final int SCHEMA_VERSION = 2;
    private static final int PAGE_ENTRIES = 500;

    /** {@code latest} is the id of the newest entry in its history, or 0. */
    record Room(String name, String topic, long latest, int unverified) {}

    /** {@code post} is the id that a client of this server gave the message. */
    record Entry(
            long id,
            byte @Nullable [] envelope,
            @Nullable String post,
            @Nullable String note,
            @Nullable String warning) {}

    /** Oldest first. It is {@code truncated} if older entries were left out. */
    record Page(List<Entry> entries, boolean truncated) {}

    record Parcel(long id, byte[] envelope) {}

    private interface Work {
        void run(Sql sql) throws SQLException;
    }

    private final Database database;

    private Store(Database database) {
        this.database = database;
    }

    /** Opens the database in a folder, or creates it. One process at a time may have it open. */
    public static Store open(Path folder) throws SQLException {
        String file = folder.toAbsolutePath().resolve("chat").toString();
        if (file.contains(";")) {
            throw new SQLException(folder + ": H2 takes no path with a semicolon");
        }
        // Without "retry:", an interrupted thread would close the file for all.
        // Once H2 writes into freed space, its recovery from a crash can miss the last commits, synced or not. So the
        // file only grows, until a clean close rewrites it.
        String url = "jdbc:h2:retry:" + file
                + ";WRITE_DELAY=0;REUSE_SPACE=FALSE;DEFRAG_ALWAYS=TRUE;DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0";
        Store store = new Store(new Database(url));
        try {
            store.write(Store::checkSchema);
            return store;
        } catch (SQLException e) {
            store.close();
            boolean inUse = e.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1;
            throw new SQLException(folder + ": " + (inUse ? "another process is using it" : e.getMessage()), e);
        }
    }

    private static void checkSchema(Sql sql) throws SQLException {
        sql.run("CREATE TABLE IF NOT EXISTS schema_version (version INT NOT NULL)");
        int found = sql.list("SELECT MAX(version) FROM schema_version", row -> row.getInt(1))
                .get(0);
        if (found < SCHEMA_VERSION) {
            sql.run("RUNSCRIPT FROM 'classpath:/schema.sql'");
        } else if (found > SCHEMA_VERSION) {
            throw new SQLException("the database has schema version " + found + ", not " + SCHEMA_VERSION);
        }
    }

    SequenceStore sentNumbers() throws SQLException {
        return database.numbers("sent_numbers", (connection, deliveries) -> {});
    }

    /** A message enters the history in the transaction that uses up its number, so it does so exactly once. */
    SequenceStore receivedNumbers() throws SQLException {
        return database.numbers("received_numbers", (connection, deliveries) -> {
            for (Delivery delivery : deliveries) {
                insert(new Sql(connection), delivery.envelope());
            }
        });
    }

    List<Room> rooms() throws SQLException {
        return list("""
                SELECT name, topic,
                  (SELECT id FROM history WHERE room = name ORDER BY room, id DESC LIMIT 1),
                  (SELECT COUNT(*) FROM unverified WHERE room = name)
                FROM room ORDER BY position
                """, row -> new Room(row.getString(1), row.getString(2), row.getLong(3), row.getInt(4)));
    }

    /** Throws a {@link Refusal} unless the room exists. */
    public void requireRoom(String room) throws SQLException {
        if (list("SELECT name FROM room WHERE name = ?", row -> row.getString(1), room)
                .isEmpty()) {
            throw new Refusal(404, "there is no such room");
        }
    }

    /** The newest entries between two ids. */
    Page history(String room, long after, long before) throws SQLException {
        List<Entry> newest = list(
                """
                SELECT id, envelope, (SELECT post.id FROM post WHERE entry = history.id), note, warning
                FROM history WHERE room = ? AND id > ? AND id < ? ORDER BY room, id DESC LIMIT ?
                """,
                row -> new Entry(row.getLong(1), row.getBytes(2), row.getString(3), row.getString(4), row.getString(5)),
                room,
                after,
                before,
                PAGE_ENTRIES + 1);
        List<Entry> entries = newest.subList(0, Math.min(newest.size(), PAGE_ENTRIES));
        Collections.reverse(entries);
        return new Page(entries, newest.size() > PAGE_ENTRIES);
    }

    /** The message that a client posted under this id. */
    Optional<Envelope> posted(String id) throws SQLException {
        String query = "SELECT envelope FROM post JOIN history ON entry = history.id WHERE post.id = ?";
        return list(query, row -> parse(row.getBytes(1)), id).stream().findFirst();
    }

    /** Adds envelopes to their rooms without checking them, and queues them for these peers. */
    public void addHistory(List<Envelope> envelopes, List<Member> peers) throws SQLException {
        addHistory(envelopes, peers, null);
    }

    /** A client's id for the last envelope is stored in the same transaction. */
    void addHistory(List<Envelope> envelopes, List<Member> peers, @Nullable String post) throws SQLException {
        write(sql -> {
            for (Envelope envelope : envelopes) {
                insert(sql, envelope);
                for (Member peer : peers) {
                    sql.run("INSERT INTO outgoing (peer, envelope) VALUES (?, ?)", peer.name(), envelope.toBytes());
                }
            }
            if (post != null) {
                sql.run("INSERT INTO post SELECT ?, MAX(id) FROM history", post);
            }
        });
    }

    private static void insert(Sql sql, Envelope envelope) throws SQLException {
        sql.run("INSERT INTO history (room, envelope) VALUES (?, ?)", envelope.channel(), envelope.toBytes());
    }

    void addUnverified(List<Envelope> envelopes) throws SQLException {
        write(sql -> {
            for (Envelope envelope : envelopes) {
                sql.run(
                        "INSERT INTO unverified (room, envelope) VALUES (?, ?)",
                        envelope.channel(),
                        envelope.toBytes());
            }
        });
    }

    List<Envelope> unverified(String room) throws SQLException {
        return list("SELECT envelope FROM unverified WHERE room = ? ORDER BY id", row -> parse(row.getBytes(1)), room);
    }

    private static Envelope parse(byte[] stored) throws SQLException {
        try {
            return Envelope.parse(stored);
        } catch (VerificationException e) {
            throw new SQLException("a stored envelope is damaged", e);
        }
    }

    /** Forgets a room's unverified envelopes, which have all been judged, and records how that went. */
    void settle(String room, List<String> warnings, @Nullable String note) throws SQLException {
        write(sql -> {
            sql.run("DELETE FROM unverified WHERE room = ?", room);
            for (String warning : warnings) {
                sql.run("INSERT INTO history (room, warning) VALUES (?, ?)", room, warning);
            }
            if (note != null) {
                sql.run("INSERT INTO history (room, note) VALUES (?, ?)", room, note);
            }
        });
    }

    List<Parcel> outgoing(Member peer, int limit) throws SQLException {
        return list(
                "SELECT id, envelope FROM outgoing WHERE peer = ? ORDER BY id LIMIT ?",
                row -> new Parcel(row.getLong(1), row.getBytes(2)),
                peer.name(),
                limit);
    }

    void delivered(Member peer, Parcel last) throws SQLException {
        write(sql -> sql.run("DELETE FROM outgoing WHERE peer = ? AND id <= ?", peer.name(), last.id()));
    }

    private <T> List<T> list(String query, Sql.Row<T> reader, Object... values) throws SQLException {
        return database.use(connection -> new Sql(connection).list(query, reader, values));
    }

    private void write(Work work) throws SQLException {
        database.run(connection -> {
            Sql sql = new Sql(connection);
            connection.setAutoCommit(false);
            work.run(sql);
            connection.commit();
            connection.setAutoCommit(true);
            sql.run("CHECKPOINT SYNC");
        });
    }

    @Override
    public void close() {
        database.close();
    }
}
