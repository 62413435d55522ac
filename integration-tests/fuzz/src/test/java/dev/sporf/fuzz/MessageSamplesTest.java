package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.KeyRingFile;
import dev.sporf.SignatureInfo;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.Delivery;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Inbox;
import dev.sporf.messaging.InboxListener;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.Rejection;
import dev.sporf.messaging.SequenceStore;
import dev.sporf.messaging.kafka.KafkaRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What version 1 wrote of keys, signatures and messages still opens, and still means the same. */
class MessageSamplesTest {
    private static final byte[] OTHER = "order 8\n".getBytes(UTF_8);

    static List<String> keyTypes() {
        return Samples.KEY_TYPES;
    }

    @ParameterizedTest
    @MethodSource("keyTypes")
    void keysOpenAndTheirSignaturesVerify(String type) throws Exception {
        VerifyingKey key = Samples.key(type);
        assertThat(SigningKey.fromPem(Samples.path("keys/" + type + ".key")).verifyingKey())
                .isEqualTo(key);
        Verifier verifier = Verifier.of(KeyRing.of(key), "orders");
        for (String scheme : List.of("simple", "merkle", "spliced")) {
            byte[] signature = Samples.read("signatures/" + type + "." + scheme + ".sporf");
            assertThat(verifier.verify(Samples.read("signatures/message.txt"), signature))
                    .isEqualTo(key);
            assertThat(SignatureInfo.parse(signature).scheme().name()).isEqualToIgnoringCase(scheme);
            assertThat(SignatureInfo.parse(signature).spliceSize().isPresent()).isEqualTo(scheme.equals("spliced"));
            assertThatThrownBy(() -> verifier.verify(OTHER, signature)).isInstanceOf(VerificationException.class);
        }
    }

    @Test
    void aSignedFileVerifies() throws Exception {
        Verifier verifier = Verifier.of(KeyRing.of(Samples.key("ed25519")), "sporf/file");
        byte[] signature = Samples.read("signatures/message.txt.sporf");
        assertThat(verifier.verify(Samples.read("signatures/message.txt"), signature))
                .isEqualTo(Samples.key("ed25519"));
        assertThatThrownBy(() -> verifier.verify(OTHER, signature)).isInstanceOf(VerificationException.class);
    }

    @Test
    void anEncryptedKeyOpens() throws IOException {
        Path file = Samples.path("keys/encrypted.key");
        assertThat(SigningKey.fromPem(file, Samples.PASSPHRASE.toCharArray()).verifyingKey())
                .isEqualTo(Samples.key("encrypted"));
        assertThatThrownBy(() -> SigningKey.fromPem(file)).hasMessageContaining("passphrase");
    }

    @Test
    void theKeyRingSaysTheSame() throws IOException {
        KeyRingFile ring = KeyRingFile.load(Samples.path("keys/key-ring.txt"));
        assertThat(ring.entries())
                .extracting(entry -> entry.name() + " " + entry.status())
                .containsExactly("ed25519 ACTIVE", "ecdsa-p256 ACTIVE", "rsa-pss RETIRED", "ml-dsa-65 REVOKED");
        VerifyingKey key = Samples.key("ed25519");
        assertThat(List.of("alice", "bob@pay.example", "bob"))
                .map(sender -> ring.speaksFor(key, sender))
                .containsExactly(true, true, false);
        assertThat(List.of("orders", "payments.eu", "refunds"))
                .map(topic -> ring.maySign(key, topic))
                .containsExactly(true, true, false);
        assertThat(ring.find(Samples.key("ml-dsa-65").id())).isEmpty();
    }

    /** The store's inbox had delivered 1 and 3, and its outbox had sent all three. */
    @Test
    void envelopesAndTheSequenceStoreCarryOn() throws Exception {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:samples");
        List<String> heard = new ArrayList<>();
        InboxListener listener = new InboxListener() {
            @Override
            public void delivered(Delivery delivery) {
                heard.add("delivered");
            }

            @Override
            public void late(Delivery delivery) {
                heard.add(delivery.envelope() + ": "
                        + new String(delivery.envelope().payload(), UTF_8));
            }

            @Override
            public void rejected(Rejection rejection) {
                heard.add(rejection.reason().name());
            }
        };
        try (Connection connection = database.getConnection();
                Statement script = connection.createStatement()) {
            script.execute(Files.readString(Samples.path("messaging/sequence-store.sql")));
            SigningKey key = SigningKey.fromPem(Samples.path("keys/ed25519.key"));
            List<byte[]> envelopes = new ArrayList<>(Samples.readAll("messaging", "envelope.*"));
            try (Outbox outbox = Outbox.builder(key, "chat", SequenceStore.jdbc(database, "sent"))
                    .build()) {
                Envelope next = outbox.send("alice", "lobby", OTHER).join();
                assertThat(next.sequence()).isEqualTo(4);
                envelopes.addAll(List.of(next.toBytes(), next.toBytes(), envelopes.get(1)));
            }
            try (Inbox inbox = Inbox.builder(
                            KeyRing.of(key.verifyingKey()),
                            (signer, sender) -> true,
                            "chat",
                            SequenceStore.jdbc(database, "received"))
                    .manual()
                    .watchAll()
                    .build(listener)) {
                for (byte[] envelope : envelopes) {
                    inbox.receive(Envelope.parse(envelope));
                    inbox.process();
                }
            }
        }
        assertThat(heard)
                .containsExactly(
                        "REPLAY", "message 2 of alice in lobby: two", "REPLAY", "delivered", "REPLAY", "REPLAY");
    }

    @Test
    void aKafkaHeaderVerifies() throws Exception {
        KeyRing keys = KeyRing.of(Samples.key("ed25519"));
        byte[] header = Samples.read("messaging/kafka-header.bin");
        assertThat(KafkaRecords.verify(keys, new Parts(Parts.join(header, "k1", "order 7\n", "type", "new"))))
                .contains("type=new");
        assertThatThrownBy(() ->
                        KafkaRecords.verify(keys, new Parts(Parts.join(header, "k1", "order 7\n", "type", "old"))))
                .hasMessageContaining("signature");
    }
}
