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
import org.jspecify.annotations.Nullable;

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

    /** Streams whose rows were written lately, together with many others. */
    private final Set<StreamId> busy = new HashSet<>();

    private volatile Journal journal;

    JdbcStore(DataSource database, String table, Transaction work) throws SQLException {
        this.database = database;
        this.table = new Table(table);
        this.work = work;
        try (Connection connection = database.getConnection()) {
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
            Map<StreamId, Sequences> loaded = load(connection, streams, journal);
            while (loaded == null) {
                synchronized (this) {
                    loaded = load(connection, streams, journal);
                    if (loaded == null) {
                        journal = Journal.read(table, connection);
                    }
                }
            }
            return loaded;
        } catch (SQLException e) {
            throw new IOException("cannot load sequence numbers: " + e.getMessage(), e);
        }
    }

    /** Returns null if {@code known} turns out not to be the table's journal. */
    private @Nullable Map<StreamId, Sequences> load(Connection connection, Set<StreamId> streams, Journal known)
            throws SQLException, IOException {
        Map<StreamId, Sequences> loaded = new HashMap<>(2 * streams.size());
        List<StreamId> inRows = new ArrayList<>();
        for (StreamId stream : streams) {
            Sequences state = known.state(stream);
            loaded.put(stream, state == null ? Sequences.NONE : state);
            if (state == null) {
                inRows.add(stream);
            }
        }
        Map<Table.Key, String> rows = rows(connection, inRows, known);
        if (rows == null) {
            return null;
        }
        parseInto(loaded, rows);
        return loaded;
    }

    /** Reads the streams' rows and then the journal's head. Returns null if that is not the head of {@code known}. */
    private @Nullable Map<Table.Key, String> rows(Connection connection, Collection<StreamId> streams, Journal known)
            throws SQLException {
        List<Table.Key> keys = Stream.concat(streams.stream().map(Table.Key::new), Stream.of(Journal.HEAD))
                .toList();
        Map<Table.Key, String> rows = table.read(connection, keys);
        return Objects.equals(rows.remove(Journal.HEAD), known.head) ? rows : null;
    }

    /** Returns every stream's state, if the table has at most {@code maxRows} rows. */
    Optional<Map<StreamId, Sequences>> loadWhole(int maxRows) throws IOException {
        try (Connection connection = database.getConnection()) {
            Map<Table.Key, String> rows = table.readSome(connection, maxRows + 1);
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
                Written written = transact(connection, () -> {
                    Written rows = write(connection, changes);
                    if (!deliveries.isEmpty()) {
                        work.write(connection, deliveries);
                    }
                    return rows;
                });
                remember(written);
            }
        } catch (SQLException e) {
            throw new IOException("cannot save sequence numbers: " + e.getMessage(), e);
        }
    }

    private record Written(Map<StreamId, Sequences> inRows, Map<StreamId, Sequences> appended, Journal journal) {}

    private Written write(Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        boolean many = changes.size() >= MANY;
        while (true) {
            Journal known = journal;
            Map<StreamId, Sequences> inRows = new LinkedHashMap<>();
            Map<StreamId, Sequences> appended = new LinkedHashMap<>(2 * changes.size());
            changes.forEach((stream, state) -> {
                boolean isBusy = known.state(stream) != null || (many && busy.contains(stream));
                (isBusy ? appended : inRows).put(stream, state);
            });
            Map<Table.Key, String> existing = rows(connection, inRows.keySet(), known);
            if (existing != null) {
                table.write(connection, inRows, existing.keySet());
                return new Written(inRows, appended, known.with(table, connection, appended));
            }
            journal = Journal.read(table, connection);
        }
    }

    /** The save has succeeded, so this does not throw. Until its last step, the copy's old head marks it as stale. */
    private void remember(Written written) {
        try {
            if (written.inRows.size() + written.appended.size() >= MANY) {
                if (busy.size() >= Journal.MAX_STREAMS) {
                    busy.clear();
                }
                busy.addAll(written.inRows.keySet());
            }
            written.journal.committed(written.appended);
            journal = written.journal;
        } catch (OutOfMemoryError e) {
            busy.clear();
        }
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
