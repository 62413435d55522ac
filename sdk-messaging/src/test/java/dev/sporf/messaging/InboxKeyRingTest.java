package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.CONTEXT;
import static dev.sporf.messaging.Fixture.outbox;
import static dev.sporf.messaging.Fixture.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.KeyRingFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InboxKeyRingTest {
    @TempDir
    Path dir;

    private Path write(String status) throws IOException {
        String entry = "[a]\nsenders = alice\nstatus = " + status + "\n"
                + ALICE.verifyingKey().toPem();
        return Files.writeString(dir.resolve("trusted.keys"), "sporf-key-ring 1\n" + entry);
    }

    @Test
    void aKeyRingFileLimitsSendersAndRevokesABacklog() throws IOException {
        KeyRingFile ring = KeyRingFile.load(write("retired"));
        Recorder heard = new Recorder();
        try (Outbox outbox = outbox(ALICE);
                Inbox inbox = Inbox.builder(ring, ring::speaksFor, CONTEXT, SequenceStore.inMemory())
                        .manual()
                        .build(heard)) {
            inbox.receive(send(outbox, "alice", "lobby"));
            inbox.receive(send(outbox, "bob", "lobby"));
            inbox.receive(send(outbox, "alice", "unread"));
            inbox.open("lobby").backlog().join();
            assertThat(heard.take()).containsExactlyInAnyOrder("alice 1", "WRONG_SENDER bob 1");

            write("revoked");
            ring.reload();
            inbox.open("unread").backlog().join();
            assertThat(heard.take()).containsExactly("REVOKED_KEY alice 1");
        }
    }
}
