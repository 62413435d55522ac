package dev.sporf.messaging.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sporf.KeyRing;
import dev.sporf.KeyRingFile;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.internal.reserved.ReservedContexts;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Records are written as "key value name=value ...", with ~ for null and _ for empty. */
class RecordFormatTest {
    private final SigningKey key = SigningKey.generate();
    private final Coverage coverage = new Coverage("orders", List.of("a", "b"));
    private KeyRing keys = KeyRing.of(key.verifyingKey());
    private TopicTrust trust = (signer, topic) -> topic.equals("orders");

    @Test
    void theMessageIsTheOneInTheFormatsExample() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("sporf.root"), "docs/formats/kafka.md"));
        String hex = page.split("```hex", 2)[1].split("```", 2)[0].replaceAll("#.*|\\s", "");

        assertThat(message(new Coverage("orders", List.of("type", "to")), record("k1 ~ type=x trace=9 type=_")))
                .isEqualTo(HexFormat.of().parseHex(hex));
    }

    @ParameterizedTest
    @CsvSource({
        "k v a=1 a=2 b=3, k v a=1 a=2 b=3,     OK",
        "k v a=1 a=2 b=3, k v b=3 a=1 c=9 a=2, OK",
        "k v c=1,         k v,                 OK",
        "~ ~ a=~,         ~ ~ a=~,             OK",
        "k v,             K v,                 BAD_SIGNATURE",
        "k v,             k V,                 BAD_SIGNATURE",
        "kv _,            k v,                 BAD_SIGNATURE",
        "~ v,             _ v,                 BAD_SIGNATURE",
        "k _,             k ~,                 BAD_SIGNATURE",
        "k v a=~,         k v a=_,             BAD_SIGNATURE",
        "k v,             k v a=~,             BAD_SIGNATURE",
        "k v a=1,         k v,                 BAD_SIGNATURE",
        "k v a=1,         k v b=1,             BAD_SIGNATURE",
        "k v a=1,         k v A=1,             BAD_SIGNATURE",
        "k v a=1,         k v a=2 a=1,         BAD_SIGNATURE",
        "k v a=1,         k v a=1 a=1,         BAD_SIGNATURE",
        "k v a=1 a=2,     k v a=2 a=1,         BAD_SIGNATURE",
        "k v a=1 a=2,     k v a=12,            BAD_SIGNATURE",
        "k v,             k v sporf-signature=_, MALFORMED"
    })
    void onlyWhatIsNotCoveredMayChange(String signed, String received, String verdict) {
        assertThat(verdict(received, coverage.header(sign(signed)))).isEqualTo(verdict);
    }

    @Test
    void theListOfCoveredHeadersIsItselfSigned() {
        byte[] signature = sign("k v");
        assertThat(verdict("k v b=added", new Coverage("orders", List.of("a")).header(signature)))
                .isEqualTo("BAD_SIGNATURE");
    }

    @Test
    void noDamagedOrTruncatedHeaderIsAccepted() {
        byte[] header = coverage.header(sign("k v"));
        for (int i = 0; i < header.length; i++) {
            byte[] damaged = header.clone();
            damaged[i] ^= 0x04;
            assertThat(verdict("k v", damaged)).isNotEqualTo("OK");
            assertThat(verdict("k v", Arrays.copyOf(header, i))).isEqualTo(i == 0 ? "UNSIGNED" : "MALFORMED");
        }
        assertThat(verdict("k v", Arrays.copyOf(header, header.length + 1))).isEqualTo("MALFORMED");
        assertThat(verdict("k v", null)).isEqualTo("UNSIGNED");
        header[0] = 2;
        assertThat(verdict("k v", header)).isEqualTo("UNSUPPORTED_VERSION");
    }

    @Test
    void aSignatureFromAnotherContextIsNoKafkaSignature() {
        try (SignQueue queue = SignQueue.builder(key, "orders").build()) {
            byte[] signature = queue.submit(message(coverage, record("k v"))).join();
            assertThat(verdict("k v", coverage.header(signature))).isEqualTo("BAD_SIGNATURE");
        }
    }

    @Test
    void aThrowingTopicTrustRejects() {
        trust = (signer, topic) -> {
            throw new IllegalStateException("the directory is down");
        };
        assertThat(verdict("k v", coverage.header(sign("k v")))).isEqualTo("KEY_RING_FAILED");
    }

    @ParameterizedTest
    @CsvSource({"retired, order*, OK", "active, refunds, KEY_NOT_TRUSTED_FOR_TOPIC", "revoked, orders, REVOKED_KEY"})
    void aKeyRingFileDecides(String status, String topics, String verdict, @TempDir Path dir) throws IOException {
        String entry = "[a]\nstatus = " + status + "\ntopics = " + topics + "\n";
        String pem = key.verifyingKey().toPem();
        KeyRingFile ring = KeyRingFile.load(Files.writeString(dir.resolve("ring"), "sporf-key-ring 1\n" + entry + pem));
        keys = ring;
        trust = ring::maySign;
        assertThat(verdict("k v", coverage.header(sign("k v")))).isEqualTo(verdict);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "line\nbreak", "caf\u00e9", "sporf-signature"})
    void aNameThatCannotBeCoveredIsRefusedAtOnce(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SigningProducer.builder(key).coverHeaders(name));
    }

    @Test
    void sixtyFourNamesAreTheLimit() {
        var builder = SigningProducer.builder(key)
                .coverHeaders(IntStream.range(0, 64).mapToObj(i -> "h" + i).toArray(String[]::new));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.coverHeaders("more"))
                .withMessageContaining("64");
    }

    private byte[] sign(String record) {
        try (SignQueue queue = ReservedContexts.signQueue(key, "sporf/kafka").build()) {
            return queue.submit(message(coverage, record(record))).join();
        }
    }

    private String verdict(String text, byte[] header) {
        var record = record(text);
        record.headers().add("sporf-signature", header);
        var verifier = new RecordVerifier(keys, trust, (topic, signed) -> false, List.of());
        try {
            assertThat(verifier.verify(List.of(record)).get(0).author()).isEqualTo(key.verifyingKey());
            return "OK";
        } catch (Refusal refusal) {
            return refusal.reason.name();
        }
    }

    private static byte[] message(Coverage coverage, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        return coverage.message(record.key(), record.value(), record.headers().toArray());
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> record(String text) {
        String[] words = text.split(" ", -1);
        var record =
                new ConsumerRecord<>("orders", 0, 0, Coverage.wrap(bytes(words[0])), Coverage.wrap(bytes(words[1])));
        Arrays.stream(words).skip(2).map(RecordFormatTest::header).forEach(record.headers()::add);
        return record;
    }

    private static Header header(String word) {
        String[] parts = word.split("=", 2);
        return new RecordHeader(parts[0], bytes(parts[1]));
    }

    private static byte[] bytes(String word) {
        return word.equals("~") ? null : word.replace("_", "").getBytes(UTF_8);
    }
}
