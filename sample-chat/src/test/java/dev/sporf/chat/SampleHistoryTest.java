package dev.sporf.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.Envelope;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database that version 1 wrote still opens: its history is there, and its numbers carry on. */
class SampleHistoryTest {
    private static final Path SAMPLES = Path.of(System.getProperty("sporf.root"), "conformance/v1");
    private static final URI UNUSED = URI.create("http://127.0.0.1/");

    @Test
    void opensAndCarriesOn(@TempDir Path folder) throws Exception {
        Files.copy(SAMPLES.resolve("chat/chat.mv.db"), folder.resolve("chat.mv.db"));
        SigningKey key = SigningKey.fromPem(SAMPLES.resolve("keys/ed25519.key"));
        Member north = new Member("north", UNUSED, key.verifyingKey());
        Member south = new Member("south", UNUSED, VerifyingKey.fromPem(SAMPLES.resolve("keys/ecdsa-p256.pub")));
        try (Store store = Store.open(folder)) {
            // Nothing is owed to the peer, so nothing is sent.
            try (Chat chat = new Chat(north, key, List.of(south), store)) {
                assertThat(messages(chat, "builds")).containsExactly("bob@south 1 three");
            }
            try (Chat chat = new Chat(north, key, List.of(), store)) {
                chat.sayOnce("lobby", new Post("alice", "again"), "retried");
                chat.sayOnce("lobby", new Post("alice", "again"), "retried");
                assertThat(messages(chat, "lobby"))
                        .containsExactly("alice@north 1 one", "alice@north 2 two", "alice@north 3 again");
            }
        }
    }

    private static List<String> messages(Chat chat, String room) throws Exception {
        List<String> messages = new ArrayList<>();
        for (Store.Entry entry : chat.read(room, 0).entries()) {
            if (entry.envelope() != null) {
                Envelope envelope = Envelope.parse(entry.envelope());
                messages.add(
                        envelope.sender() + " " + envelope.sequence() + " " + new String(envelope.payload(), UTF_8));
            }
        }
        return messages;
    }
}
