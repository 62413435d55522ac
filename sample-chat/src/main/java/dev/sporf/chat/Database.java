package dev.sporf.chat;

import dev.sporf.messaging.Delivery;
import dev.sporf.messaging.SequenceStore;
import dev.sporf.messaging.Sequences;
import dev.sporf.messaging.StreamId;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to an H2 file, used by one thread at a time, and opened afresh after any failure. Thread-safe.
 *
 * <p>A pool cannot stand a full disk. With two connections, a commit that fails deadlocks with the other's {@code
 * CHECKPOINT SYNC}. And a pool rolls back when it takes a connection back and when it lends it again: after a write has
 * failed in mid-transaction, the second rollback releases H2's hold on a version twice, and the next statement spins for
 * ever in {@code MVStore.registerVersionUsage}.
 */
final class Database implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Database.class.getName());

    interface Use<T, E extends Exception> {
        T with(Connection connection) throws SQLException, E;
    }

    interface Act<E extends Exception> {
        void with(Connection connection) throws SQLException, E;
    }

    private final String url;
    private @Nullable JdbcConnection connection;
    private boolean closed;

    Database(String url) {
        this.url = url;
    }

    /** The connection is in auto-commit mode, and must be left so. A failure drops what is not committed. */
    synchronized <T, E extends Exception> T use(Use<T, E> use) throws SQLException, E {
        Connection open = open();
        try {
            return use.with(open);
        } catch (Throwable e) {
            abandon(e);
            throw e;
        }
    }

    /** {@link #use}, with no result. */
    <E extends Exception> void run(Act<E> act) throws SQLException, E {
        this.<Boolean, E>use(open -> {
            act.with(open);
            return true;
        });
    }

    /** {@link SequenceStore#jdbc}, with each call as one {@link #use}. */
    SequenceStore numbers(String table, SequenceStore.Transaction work) throws SQLException {
        // That store asks its source for nothing but connections.
        DataSource source = (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (proxy, method, values) -> lend());
        SequenceStore numbers = use(unused -> SequenceStore.jdbc(source, table, work));
        return new SequenceStore() {
            @Override
            public Sequences load(StreamId stream) throws IOException {
                return call(unused -> numbers.load(stream));
            }

            @Override
            public Map<StreamId, Sequences> loadAll(Set<StreamId> streams) throws IOException {
                return call(unused -> numbers.loadAll(streams));
            }

            @Override
            public void save(Map<StreamId, Sequences> changes) throws IOException {
                save(changes, List.of());
            }

            @Override
            public void save(Map<StreamId, Sequences> changes, List<Delivery> deliveries) throws IOException {
                call(unused -> {
                    numbers.save(changes, deliveries);
                    return true;
                });
            }

            private <T> T call(Use<T, IOException> call) throws IOException {
                try {
                    return use(call);
                } catch (SQLException e) {
                    throw new IOException(e.getMessage(), e);
                }
            }
        };
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.log(Level.WARNING, "The database did not close cleanly", e);
        }
        connection = null;
    }

    private synchronized JdbcConnection open() throws SQLException {
        if (closed) {
            throw new SQLException("the database is closed");
        }
        if (connection == null) {
            connection = new JdbcConnection(url, null, "", "", false);
        }
        return connection;
    }

    /** The same session, for a borrower that closes what it is given. */
    private Connection lend() throws SQLException {
        return new JdbcConnection(open()) {
            @Override
            public void close() {}
        };
    }

    /** Leaves the file as a crash would. JDBC has no way to do that without a statement, which could spin. */
    private void abandon(Throwable failure) {
        JdbcConnection failed = connection;
        connection = null;
        if (failed != null && failed.getSession() instanceof SessionLocal session) {
            // The session closes first, so the connection finds nothing to roll back.
            try (failed;
                    session) {
                session.getDatabase().shutdownImmediately();
            } catch (SQLException | DbException e) {
                failure.addSuppressed(e);
            }
        }
    }
}
