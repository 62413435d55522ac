package dev.sporf.prover.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.testing.VectorFile;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PolicyWriterTest {
    @Test
    void everyValidPolicyIsReadBackAsItWas() throws IOException {
        assertThat(VectorFile.read("policies.json").get("policies"))
                .filteredOn(vector -> vector.get("result").asText().equals("valid"))
                .isNotEmpty()
                .allSatisfy(vector -> {
                    String text = vector.has("text")
                            ? vector.get("text").asText()
                            : vector.get("policy").toString();
                    PolicyFile policy = PolicyFile.parse(text.getBytes(UTF_8));
                    assertThat(PolicyFile.parse(PolicyWriter.toBytes(policy))).isEqualTo(policy);
                });
    }
}
