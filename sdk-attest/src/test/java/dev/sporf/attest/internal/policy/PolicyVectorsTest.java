package dev.sporf.attest.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.VerifyingKey;
import dev.sporf.attest.testing.VectorFile;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs conformance/policies.json. To write that file again, run this test with -Dsporf.writeVectors. */
class PolicyVectorsTest {
    private static JsonNode vectors;

    @BeforeAll
    static void load() throws IOException {
        ObjectNode generated = PolicyCases.generate();
        vectors = VectorFile.load("policies.json", generated);
        assertThat(vectors.findValuesAsText("result")).isEqualTo(generated.findValuesAsText("result"));
    }

    @TestFactory
    Stream<DynamicTest> policies() {
        return run("policies", c -> {
            String text =
                    c.has("text") ? c.get("text").asText() : c.get("policy").toString();
            PolicyFile.parse(text.getBytes(UTF_8));
        });
    }

    @TestFactory
    Stream<DynamicTest> signed() {
        return run(
                "signed",
                c -> SignedPolicy.verify(
                                c.get("document").toString().getBytes(UTF_8),
                                VerifyingKey.parsePem(c.get("releaseKey").asText()))
                        .requireAcceptable(
                                c.get("pinnedName").asText(),
                                c.get("highestSerial").asLong(),
                                c.get("allowSoftware").asBoolean(),
                                Instant.ofEpochMilli(c.get("now").asLong())));
    }

    private static Stream<DynamicTest> run(String section, Consumer<JsonNode> read) {
        return vectors.get(section)
                .valueStream()
                .map(c -> dynamicTest(c.get("name").asText(), () -> {
                    if (c.get("result").asText().equals("valid")) {
                        assertThatCode(() -> read.accept(c))
                                .as(c.get("name").asText())
                                .doesNotThrowAnyException();
                    } else {
                        assertThatThrownBy(() -> read.accept(c), c.get("name").asText())
                                .isInstanceOf(FormatException.class)
                                .hasMessageContaining(c.path("mentions").asText());
                    }
                }));
    }
}
