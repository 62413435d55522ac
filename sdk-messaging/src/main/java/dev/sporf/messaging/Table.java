package dev.sporf.messaging;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The SQL of a {@link JdbcStore}: a text for each sender and channel. It uses no dialect's upsert. Immutable. */
final class Table {
    private static final int KEYS_A_QUERY = 128;
    private static final String ONE_ROW = " WHERE sender = ? AND channel = ?";

    private final String name;
    private final String select;
    private final String update;

    /** A row's name, which need not be a stream's. */
    record Key(String sender, String channel) implements Comparable<Key> {
        Key(StreamId stream) {
            this(stream.sender(), stream.channel());
        }

        StreamId stream() {
            return new StreamId(sender, channel);
        }

        /** Keeps a hash map quick when someone picks names whose hash codes collide. */
        @Override
        public int compareTo(Key other) {
            int bySender = sender.compareTo(other.sender);
            return bySender != 0 ? bySender : channel.compareTo(other.channel);
        }
    }

    Table(String name) {
        if (!name.matches("[A-Za-z_]\\w{0,62}(\\.[A-Za-z_]\\w{0,62})?")) {
            throw new IllegalArgumentException("a table's name has letters, digits and underscores: " + name);
        }
        this.name = name;
        select = "SELECT sender, channel, used FROM " + name;
        update = "UPDATE " + name + " SET used = ?" + ONE_ROW;
    }

    void create(Connection connection) throws SQLException {
        try (Statement create = connection.createStatement()) {
            create.execute("CREATE TABLE IF NOT EXISTS " + name
                    + " (sender VARCHAR(255) NOT NULL, channel VARCHAR(255) NOT NULL, used VARCHAR("
                    + Row.MAX_TEXT + ") NOT NULL, PRIMARY KEY (sender, channel))");
        }
    }

    /** Returns those of these rows that exist. It asks for the first key first. */
    Map<Key, String> read(Connection connection, List<Key> keys) throws SQLException {
        Map<Key, String> found = new HashMap<>();
        for (int from = 0; from < keys.size(); from += KEYS_A_QUERY) {
            List<Key> some = keys.subList(from, Math.min(keys.size(), from + KEYS_A_QUERY));
            String pairs = String.join(", ", Collections.nCopies(some.size(), "(?, ?)"));
            try (PreparedStatement query =
                    connection.prepareStatement(select + " WHERE (sender, channel) IN (" + pairs + ")")) {
                int parameter = 0;
                for (Key key : some) {
                    query.setString(++parameter, key.sender);
                    query.setString(++parameter, key.channel);
                }
                found.putAll(requireAmong(some, rows(query)));
            }
        }
        return found;
    }

    private static Map<Key, String> requireAmong(List<Key> sought, Map<Key, String> rows) throws SQLException {
        Set<Key> others = new HashSet<>(rows.keySet());
        sought.forEach(others::remove);
        if (!others.isEmpty()) {
            Key other = others.iterator().next();
            throw new SQLException("the database takes " + other.sender + " in " + other.channel
                    + " for another stream: it must compare names exactly");
        }
        return rows;
    }

    /** Returns a sender's rows, as one statement sees them. */
    Map<Key, String> readSender(Connection connection, String sender) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(select + " WHERE sender = ?")) {
            query.setString(1, sender);
            return rows(query);
        }
    }

    /** Returns any {@code count} rows, or all if there are fewer. */
    Map<Key, String> readSome(Connection connection, int count) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(select)) {
            query.setMaxRows(count);
            return rows(query);
        }
    }

    private static Map<Key, String> rows(PreparedStatement query) throws SQLException {
        Map<Key, String> found = new HashMap<>();
        try (ResultSet rows = query.executeQuery()) {
            while (rows.next()) {
                found.put(new Key(rows.getString(1), rows.getString(2)), rows.getString(3));
            }
        }
        return found;
    }

    void deleteSender(Connection connection, String sender) throws SQLException {
        try (PreparedStatement delete = connection.prepareStatement("DELETE FROM " + name + " WHERE sender = ?")) {
            delete.setString(1, sender);
            delete.executeUpdate();
        }
    }

    /** Updates the rows that {@link #read} found {@code existing}, and inserts the others. */
    void write(Connection connection, Map<StreamId, Sequences> states, Set<Key> existing) throws SQLException {
        // In the order of the index, which touches each of its pages once.
        Map<Key, String> old = new TreeMap<>();
        Map<Key, String> fresh = new TreeMap<>();
        states.forEach((stream, state) -> {
            Key key = new Key(stream);
            (existing.contains(key) ? old : fresh).put(key, state.toString());
        });
        execute(connection, update, old);
        insert(connection, fresh);
    }

    void insert(Connection connection, Map<Key, String> rows) throws SQLException {
        execute(connection, "INSERT INTO " + name + " (used, sender, channel) VALUES (?, ?, ?)", rows);
    }

    private static void execute(Connection connection, String sql, Map<Key, String> rows) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (Map.Entry<Key, String> row : rows.entrySet()) {
                bind(statement, row).addBatch();
            }
            statement.executeBatch();
        }
    }

    /** Changes a row only if it has the {@code old} text, and returns whether it did. */
    boolean replace(Connection connection, Key key, String old, String text) throws SQLException {
        try (PreparedStatement updating = connection.prepareStatement(update + " AND used = ?")) {
            bind(updating, Map.entry(key, text)).setString(4, old);
            return updating.executeUpdate() == 1;
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Map.Entry<Key, String> row) throws SQLException {
        statement.setString(1, row.getValue());
        statement.setString(2, row.getKey().sender);
        statement.setString(3, row.getKey().channel);
        return statement;
    }
}
