package dev.sporf.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.messaging.SequenceStore;
import dev.sporf.messaging.Sequences;
import dev.sporf.messaging.StreamId;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DatabaseTest {
    @Test
    void theNumbersOfSeveralRoomsAreReadInOneQuery() throws Exception {
        try (Database database = new Database("jdbc:h2:mem:")) {
            SequenceStore store = database.numbers("seen", (connection, deliveries) -> {});
            Map<StreamId, Sequences> states = Map.of(
                    new StreamId("alice", "lobby"), Sequences.parse("v1:1-7"),
                    new StreamId("alice", "attic"), Sequences.parse("v1:1-2"));
            store.save(states);
            database.run(connection -> {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("SET QUERY_STATISTICS TRUE");
                    assertThat(store.loadAll(states.keySet())).isEqualTo(states);
                    try (ResultSet queries = statement.executeQuery("SELECT SUM(execution_count)"
                            + " FROM information_schema.query_statistics WHERE sql_statement LIKE '%FROM seen%'")) {
                        queries.next();
                        assertThat(queries.getInt(1)).isOne();
                    }
                }
            });
        }
    }
}
