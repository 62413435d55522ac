package dev.sporf.tree;

import static dev.sporf.PublicVectors.hex;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.PublicVectors;
import java.io.IOException;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class Rfc6962Test {
    @Test
    void roots() throws IOException {
        JsonNode vectors = PublicVectors.load("merkle-rfc6962");
        MerkleTree tree = new MerkleTree();
        assertThat(tree.root()).isEqualTo(hex(vectors.get("roots").get(0)));
        for (JsonNode data : vectors.get("leaves")) {
            int index = tree.append(MerkleTree.leafHash(hex(data)));
            assertThat(tree.leaf(index)).isEqualTo(hex(vectors.get("leafHashes").get(index)));
            assertThat(tree.root()).isEqualTo(hex(vectors.get("roots").get(index + 1)));
        }
    }

    @Test
    void inclusion() throws IOException {
        check(
                "inclusion",
                c -> Proofs.includes(
                        hex(c.get("root")),
                        c.get("treeSize").longValue(),
                        c.get("leafIdx").longValue(),
                        hex(c.get("leafHash")),
                        hex(c.get("proof"))));
    }

    @Test
    void consistency() throws IOException {
        check(
                "consistency",
                c -> Proofs.consistent(
                        hex(c.get("root1")),
                        c.get("size1").longValue(),
                        hex(c.get("root2")),
                        c.get("size2").longValue(),
                        hex(c.get("proof"))));
    }

    private static void check(String kind, Predicate<JsonNode> holds) throws IOException {
        int checked = 0;
        for (JsonNode vector : PublicVectors.load("merkle-rfc6962").get(kind)) {
            if (isExpressible(vector)) {
                assertThat(holds.test(vector))
                        .as(vector.get("name").asText())
                        .isEqualTo(vector.get("valid").asBoolean());
                checked++;
            }
        }
        assertThat(checked).isGreaterThan(50);
    }

    /** Placeholder hashes of other lengths, and empty ones, have no form in a concatenated proof. */
    private static boolean isExpressible(JsonNode vector) {
        for (JsonNode hash : vector.get("proof")) {
            if (hash.asText().isEmpty()) {
                return false;
            }
        }
        return !(vector.path("stubHashes").asBoolean() && vector.get("valid").asBoolean());
    }
}
