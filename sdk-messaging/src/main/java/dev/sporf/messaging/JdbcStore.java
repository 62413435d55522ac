package dev.sporf.messaging;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.sql.DataSource;

/** One row for each stream, in SQL that has no dialect's upsert. Thread-safe. */
final class JdbcStore implements SequenceStore {
    private final DataSource database;
    private final Transaction work;
    private final String select;
    private final String update;
    private final String insert;

    JdbcStore(DataSource database, String table, Transaction work) throws SQLException {
        if (!table.matches("[A-Za-z_]\\w{0,62}(\\.[A-Za-z_]\\w{0,62})?")) {
            throw new IllegalArgumentException("a table's name has letters, digits and underscores: " + table);
        }
        this.database = database;
        this.work = work;
        select = "SELECT used FROM " + table + " WHERE sender = ? AND channel = ?";
        update = "UPDATE " + table + " SET used = ? WHERE sender = ? AND channel = ?";
        insert = "INSERT INTO " + table + " (used, sender, channel) VALUES (?, ?, ?)";
        transact(connection -> {
            try (Statement create = connection.createStatement()) {
                create.execute("CREATE TABLE IF NOT EXISTS " + table
                        + " (sender VARCHAR(255) NOT NULL, channel VARCHAR(255) NOT NULL, used VARCHAR("
                        + Row.MAX_TEXT + ") NOT NULL, PRIMARY KEY (sender, channel))");
            }
        });
    }

    @Override
    public Sequences load(StreamId stream) throws IOException {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement(select)) {
            query.setString(1, stream.sender());
            query.setString(2, stream.channel());
            try (ResultSet row = query.executeQuery()) {
                return row.next() ? Sequences.parse(row.getString(1)) : Sequences.NONE;
            }
        } catch (SQLException | IllegalArgumentException e) {
            throw new IOException("cannot load the sequence numbers of " + stream + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void save(Map<StreamId, Sequences> changes) throws IOException {
        save(changes, List.of());
    }

    @Override
    public void save(Map<StreamId, Sequences> changes, List<Delivery> deliveries) throws IOException {
        try {
            transact(connection -> {
                writeRows(connection, changes);
                if (!deliveries.isEmpty()) {
                    work.write(connection, deliveries);
                }
            });
        } catch (SQLException e) {
            throw new IOException("cannot save sequence numbers: " + e.getMessage(), e);
        }
    }

    private void writeRows(Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        try (PreparedStatement updating = connection.prepareStatement(update);
                PreparedStatement inserting = connection.prepareStatement(insert)) {
            // In the order of the index, which touches each of its pages once.
            for (Map.Entry<StreamId, Sequences> change : new TreeMap<>(changes).entrySet()) {
                if (write(updating, change) == 0) {
                    write(inserting, change);
                }
            }
        }
    }

    private static int write(PreparedStatement statement, Map.Entry<StreamId, Sequences> row) throws SQLException {
        statement.setString(1, row.getValue().toString());
        statement.setString(2, row.getKey().sender());
        statement.setString(3, row.getKey().channel());
        return statement.executeUpdate();
    }

    private void transact(Steps steps) throws SQLException {
        try (Connection connection = database.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try {
                steps.run(connection);
                connection.commit();
            } catch (Throwable e) {
                try {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit);
                } catch (SQLException second) {
                    e.addSuppressed(second);
                }
                throw e;
            }
            connection.setAutoCommit(autoCommit);
        }
    }

    private interface Steps {
        void run(Connection connection) throws SQLException;
    }
}
