package dev.sporf;

import static dev.sporf.PublicVectors.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Holds both verifiers to conformance/messages.json. With -Dsporf.rewrite=true, it first writes that file anew. */
class MessageVectorsTest {
    private static JsonNode vectors;
    private static KeyRing keys;

    @BeforeAll
    static void load() throws IOException {
        Path file = Path.of(System.getProperty("sporf.root"), "conformance", "messages.json");
        if (Boolean.getBoolean("sporf.rewrite")) {
            Files.writeString(file, MessageVectors.build().toPrettyString() + "\n");
        }
        vectors = new ObjectMapper().readTree(file.toFile());
        keys = KeyRing.of(vectors.get("keys")
                .valueStream()
                .map(key -> VerifyingKey.fromDer(hex(key.get("spki"))))
                .toList());
    }

    @Test
    void theFileMatchesItsSource() {
        assertThat(vectors.equals(MessageVectors.build())).isTrue();
    }

    @Test
    void keysHaveTheirListedForms() {
        for (JsonNode listed : vectors.get("keys")) {
            VerifyingKey key = VerifyingKey.parsePem(listed.get("pem").asText());
            assertThat(key.toDer()).isEqualTo(hex(listed.get("spki")));
            assertThat(key)
                    .hasToString(listed.get("algorithm").asText() + " "
                            + listed.get("id").asText());
        }
    }

    @TestFactory
    Stream<DynamicTest> cases() {
        return each("cases", vector -> {
            String result = vector.get("result").asText();
            assertThat(signed(vector).verdict(verifier(vector))).isEqualTo(result);
            try (VerifyQueue queue = queue(vector)) {
                Verification pending = signed(vector).submitTo(queue);
                assertThat(Signed.verdict(pending.force())).isEqualTo(result);
                if (result.equals("OK")) {
                    assertThat(pending.result().join().id())
                            .hasToString(vector.get("keyId").asText());
                }
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> chains() {
        return each("chains", chain -> {
            List<JsonNode> messages = chain.get("messages").valueStream().toList();
            try (VerifyQueue queue = queue(chain)) {
                List<Verification> pending =
                        messages.stream().map(m -> signed(m).submitTo(queue)).toList();
                for (int i = 0; i < messages.size(); i++) {
                    JsonNode message = messages.get(i);
                    String result = message.get("result").asText();
                    assertThat(Signed.verdict(pending.get(i).force())).isEqualTo(result);
                    assertThat(signed(message).verdict(verifier(chain)))
                            .isEqualTo(message.path("alone").asText(result));
                }
                assertThat(queue.stats().publicKeyOperations())
                        .isEqualTo(chain.get("publicKeyOperations").asLong());
            }
        });
    }

    private static Stream<DynamicTest> each(String member, Consumer<JsonNode> check) {
        return vectors.get(member)
                .valueStream()
                .map(vector -> dynamicTest(vector.get("name").asText(), () -> check.accept(vector)));
    }

    private static Signed signed(JsonNode vector) {
        return new Signed(hex(vector.get("message")), hex(vector.get("signature")));
    }

    private static Verifier verifier(JsonNode vector) {
        return Verifier.of(keys, vector.get("context").asText());
    }

    private static VerifyQueue queue(JsonNode vector) {
        return VerifyQueue.builder(keys, vector.get("context").asText())
                .lazy()
                .manual()
                .build();
    }
}
