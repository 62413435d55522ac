package dev.sporf.chat;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
    /** H2 would wait 45 s before it used a dead page's space again. Here it need not wait. */
    @Test
    void anOldDatabaseKeepsItsLastWrites(@TempDir Path folder) throws SQLException {
        Random random = new Random(1);
        long written = 0;
        for (int crash = 0; crash < 40; crash++) {
            try (Store store = Store.open(folder);
                    Connection saboteur = DriverManager.getConnection("jdbc:h2:retry:" + folder.resolve("chat"));
                    Statement statement = saboteur.createStatement()) {
                assertThat(new Sql(saboteur).list("SELECT COUNT(*) FROM history", row -> row.getLong(1)))
                        .as("entries after crash %d", crash)
                        .containsExactly(written);
                statement.execute("SET RETENTION_TIME 0");
                for (int i = random.nextInt(crash % 4 == 0 ? 100 : 20); i >= 0; i--) {
                    statement.execute("INSERT INTO unverified (room, envelope) VALUES ('lobby', SECURE_RAND(300))");
                    store.settle("lobby", List.of(), "a note");
                    written++;
                }
                statement.execute("SHUTDOWN IMMEDIATELY");
            }
        }
    }
}
