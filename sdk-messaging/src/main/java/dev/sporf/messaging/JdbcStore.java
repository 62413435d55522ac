package dev.sporf.messaging;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * One row for each stream, and a {@link Journal} for when many streams are busy at once.
 *
 * <p>A stream enters the journal only once it has a row, so the database has had its say on which names are the same.
 *
 * <p>Thread-safe. This object's monitor is held for a whole save, and guards {@code busy} and changes of {@code journal}.
 * A call takes its connection before the monitor, so the smallest pool is enough.
 */
final class JdbcStore implements SequenceStore {
    /** A save of fewer streams is as quick in their own rows. */
    static final int MANY = 16;

    private final DataSource database;
    private final Table table;
    private final Transaction work;

    /** If so, a connection without auto-commit is in its caller's transaction, which a load must not end. */
    private final boolean poolAutoCommits;

    /** Streams whose rows were written lately, together with many others. */
    private final Set<StreamId> busy = new HashSet<>();

    private volatile Journal journal;

    JdbcStore(DataSource database, String table, Transaction work) throws SQLException {
        this.database = database;
        this.table = new Table(table);
        this.work = work;
        try (Connection connection = database.getConnection()) {
            poolAutoCommits = connection.getAutoCommit();
            journal = transact(connection, () -> {
                this.table.create(connection);
                return Journal.read(this.table, connection);
            });
        }
    }

    @Override
    public Sequences load(StreamId stream) throws IOException {
        return Objects.requireNonNull(loadAll(Set.of(stream)).get(stream));
    }

    @Override
    public Map<StreamId, Sequences> loadAll(Set<StreamId> streams) throws IOException {
        try (Connection connection = database.getConnection()) {
            Found found = query(connection, () -> find(connection, streams, journal));
            if (found.stale) {
                // What a journal lacks is in rows that are read after it, so this is never older than the call.
                found = query(connection, () -> find(connection, streams, catchUp(connection)));
            }
            parseInto(found.states, found.rows);
            return found.states;
        } catch (SQLException e) {
            throw new IOException("cannot load sequence numbers: " + e.getMessage(), e);
        }
    }

    /** Each stream's state in a journal, or {@link Sequences#NONE}; and the rows that exist of those that it lacks. */
    private record Found(Map<StreamId, Sequences> states, Map<Table.Key, String> rows, boolean stale) {}

    private Found find(Connection connection, Set<StreamId> streams, Journal known) throws SQLException {
        Map<StreamId, Sequences> states = new HashMap<>(2 * streams.size());
        List<StreamId> inRows = new ArrayList<>();
        for (StreamId stream : streams) {
            Sequences state = known.state(stream);
            states.put(stream, state == null ? Sequences.NONE : state);
            if (state == null) {
                inRows.add(stream);
            }
        }
        Map<Table.Key, String> rows = headAndRows(connection, inRows);
        boolean stale = !known.hasHead(rows.remove(Journal.HEAD));
        return new Found(states, rows, stale);
    }

    /** Waits for a save that is under way, which is the usual reason for another head. */
    private synchronized Journal catchUp(Connection connection) throws SQLException {
        if (!journal.hasHead(headAndRows(connection, List.of()).get(Journal.HEAD))) {
            journal = Journal.read(table, connection);
        }
        return journal;
    }

    private Map<Table.Key, String> headAndRows(Connection connection, Collection<StreamId> streams)
            throws SQLException {
        return table.read(
                connection,
                Stream.concat(Stream.of(Journal.HEAD), streams.stream().map(Table.Key::new))
                        .toList());
    }

    /** Returns every stream's state, if the table has at most {@code maxRows} rows. */
    Optional<Map<StreamId, Sequences>> loadWhole(int maxRows) throws IOException {
        try (Connection connection = database.getConnection()) {
            Map<Table.Key, String> rows = query(connection, () -> table.readSome(connection, maxRows + 1));
            if (rows.size() > maxRows) {
                return Optional.empty();
            }
            Map<Table.Key, String> journalRows = new HashMap<>(rows);
            journalRows.keySet().removeIf(row -> !Journal.owns(row));
            rows.keySet().removeIf(Journal::owns);
            Map<StreamId, Sequences> loaded = new HashMap<>();
            parseInto(loaded, rows);
            loaded.putAll(Journal.of(journalRows).states());
            return Optional.of(loaded);
        } catch (SQLException e) {
            throw new IOException("cannot load sequence numbers: " + e.getMessage(), e);
        }
    }

    private static void parseInto(Map<StreamId, Sequences> loaded, Map<Table.Key, String> rows) throws IOException {
        for (Map.Entry<Table.Key, String> row : rows.entrySet()) {
            StreamId stream = row.getKey().stream();
            try {
                loaded.put(stream, Sequences.parse(row.getValue()));
            } catch (IllegalArgumentException e) {
                throw new IOException("cannot load the sequence numbers of " + stream + ": " + e.getMessage(), e);
            }
        }
    }

    @Override
    public void save(Map<StreamId, Sequences> changes) throws IOException {
        save(changes, List.of());
    }

    @Override
    public void save(Map<StreamId, Sequences> changes, List<Delivery> deliveries) throws IOException {
        try (Connection connection = database.getConnection()) {
            synchronized (this) {
                remember(transact(connection, () -> {
                    Written written = write(connection, changes);
                    if (!deliveries.isEmpty()) {
                        work.write(connection, deliveries);
                    }
                    return written;
                }));
            }
        } catch (SQLException e) {
            throw new IOException("cannot save sequence numbers: " + e.getMessage(), e);
        }
    }

    private record Split(Map<StreamId, Sequences> inRows, Map<StreamId, Sequences> appended) {}

    private record Written(Split changes, Journal journal) {}

    private Written write(Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        Split split = split(changes);
        Map<Table.Key, String> existing = headAndRows(connection, split.inRows.keySet());
        if (!journal.hasHead(existing.get(Journal.HEAD))) {
            journal = Journal.read(table, connection);
            split = split(changes);
            existing = headAndRows(connection, split.inRows.keySet());
        }
        table.write(connection, split.inRows, existing.keySet());
        return new Written(split, journal.with(table, connection, split.appended));
    }

    private Split split(Map<StreamId, Sequences> changes) {
        Journal known = journal;
        boolean many = changes.size() >= MANY;
        Split split = new Split(new LinkedHashMap<>(), new LinkedHashMap<>(2 * changes.size()));
        changes.forEach((stream, state) -> {
            boolean isBusy = known.state(stream) != null || (many && busy.contains(stream));
            (isBusy ? split.appended : split.inRows).put(stream, state);
        });
        return split;
    }

    /** The save has succeeded, so this does not throw. Until its last step, the copy's old head marks it as stale. */
    private void remember(Written written) {
        Split changes = written.changes;
        try {
            if (changes.inRows.size() + changes.appended.size() >= MANY) {
                if (busy.size() >= Journal.MAX_STREAMS) {
                    busy.clear();
                }
                busy.addAll(changes.inRows.keySet());
            }
            written.journal.committed(changes.appended);
            journal = written.journal;
        } catch (OutOfMemoryError e) {
            busy.clear();
        }
    }

    /** Some pools lend a connection again with its transaction open, and a later load would read that old snapshot. */
    private <T> T query(Connection connection, Steps<T> steps) throws SQLException {
        return poolAutoCommits ? steps.run() : transact(connection, steps);
    }

    private static <T> T transact(Connection connection, Steps<T> steps) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        T result;
        try {
            result = steps.run();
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
        return result;
    }

    private interface Steps<T> {
        T run() throws SQLException;
    }
}
