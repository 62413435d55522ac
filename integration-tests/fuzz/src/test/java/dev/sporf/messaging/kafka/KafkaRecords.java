package dev.sporf.messaging.kafka;

import dev.sporf.KeyRing;
import dev.sporf.fuzz.Parser;
import dev.sporf.fuzz.Parts;
import dev.sporf.fuzz.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Reaches the consumer's verifier without a broker. */
public final class KafkaRecords {
    private KafkaRecords() {}

    /** An input is the signature header, the key, the value, and then the name and the value of each other header. */
    public static Parser parser() throws IOException {
        KeyRing keys = KeyRing.of(Samples.key("ed25519"));
        byte[] seed =
                Parts.join(Samples.read("messaging/kafka-header.bin"), "k1", "order 7\n", "type", "new", "trace", "9");
        return new Parser("Kafka record", List.of(seed), input -> verify(keys, new Parts(input)))
                .refusesWith(Rejection.Refusal.class)
                .authenticates();
    }

    /** Returns the key, the value and the covered headers. */
    public static String verify(KeyRing keys, Parts parts) throws Exception {
        var record =
                new ConsumerRecord<>("orders", 0, 0, ByteBuffer.wrap(parts.bytes(1)), ByteBuffer.wrap(parts.bytes(2)));
        record.headers().add("sporf-signature", parts.bytes(0));
        List<String> covered = new ArrayList<>(List.of(parts.text(1), parts.text(2)));
        for (int i = 3; i < parts.size(); i += 2) {
            record.headers().add(parts.text(i), parts.bytes(i + 1));
            if (List.of("type", "to").contains(parts.text(i))) {
                covered.add(parts.text(i) + "=" + parts.text(i + 1));
            }
        }
        new RecordVerifier(keys, (key, topic) -> true, (topic, signedTopic) -> true, List.of())
                .verify(List.of(record))
                .get(0)
                .author();
        return covered.toString();
    }
}
