package dev.sporf.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.attest.testing.ChildJvm;
import dev.sporf.messaging.Delivery;
import dev.sporf.messaging.Inbox;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import dev.sporf.messaging.Sequences;
import dev.sporf.messaging.StreamId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullDiskTest {
    private static final String STORED = "stored ";
    private static final String REFUSED = "refused";

    /** What H2 does after a failed write depends on where that write was, so the disk fills many times. */
    @Test
    void writersResumeWhenThereIsRoomAndNothingStoredIsLost(@TempDir Path folder) throws Exception {
        ChildJvm jvm = new ChildJvm(folder, Writers.class.getName(), List.of());
        try (jvm) {
            jvm.start();
            for (int round = 0; round < 10; round++) {
                if (round % 2 == 1) {
                    // The write that meets this limit is torn.
                    jvm.limitFiles(Files.size(folder.resolve("chat.mv.db")) + 5000);
                    awaitNext(jvm, REFUSED);
                }
                jvm.limitFiles(0);
                awaitNext(jvm, REFUSED);
                jvm.liftFileLimit();
                awaitNext(jvm, STORED);
            }
        }
        List<String> acknowledged =
                jvm.output().lines().filter(line -> line.startsWith(STORED)).toList();
        try (var connection = DriverManager.getConnection("jdbc:h2:" + folder.resolve("chat"))) {
            assertThat(new Sql(connection).list("SELECT note FROM history WHERE note > ''", row -> row.getString(1)))
                    .containsAll(acknowledged);
        }
    }

    private static void awaitNext(ChildJvm jvm, String outcome) throws Exception {
        int seen = jvm.output().length();
        Eventually.holds("a write is " + outcome, () -> jvm.output().indexOf(outcome, seen) >= 0);
    }

    /** Writes from several threads until it is killed, and prints each outcome. */
    static final class Writers {
        private Writers() {}

        public static void main(String[] arguments) throws SQLException {
            Store store = Store.open(Path.of(""));
            AtomicInteger notes = new AtomicInteger();
            for (int i = 0; i < 2; i++) {
                repeat(() -> {
                    String note = STORED + notes.incrementAndGet();
                    store.settle("lobby", List.of(), note);
                    return note;
                });
            }
            // H2 writes after each 32 new ids, so these fail in mid-transaction, and not at the commit.
            List<Delivery> backlog = Collections.nCopies(40, delivery());
            SequenceStore received = store.receivedNumbers();
            repeat(() -> {
                received.save(Map.of(new StreamId("bob", "lobby"), Sequences.NONE), backlog);
                return "received";
            });
            System.out.println("ready");
        }

        private static void repeat(Callable<String> write) {
            new Thread(() -> {
                        while (true) {
                            System.out.println(outcome(write));
                            LockSupport.parkNanos(2_000_000);
                        }
                    })
                    .start();
        }

        private static String outcome(Callable<String> write) {
            try {
                return write.call();
            } catch (IOException | SQLException e) {
                return REFUSED;
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        private static Delivery delivery() {
            SigningKey key = SigningKey.generate();
            CompletableFuture<Delivery> delivered = new CompletableFuture<>();
            KeyRing keys = KeyRing.of(List.of(key.verifyingKey()));
            try (Outbox outbox = Outbox.builder(key, Chat.CONTEXT, SequenceStore.inMemory())
                            .build();
                    Inbox inbox = Inbox.builder(keys, (signer, sender) -> true, Chat.CONTEXT, SequenceStore.inMemory())
                            .watchAll()
                            .build(delivered::complete)) {
                inbox.receive(outbox.send("bob", "lobby", new byte[1]).join());
                return delivered.join();
            }
        }
    }
}
