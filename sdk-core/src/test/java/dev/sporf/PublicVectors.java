package dev.sporf;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;

/** Published test vectors, from the folder that the property {@code sporf.vectors} names. */
public final class PublicVectors {
    private PublicVectors() {}

    public static JsonNode load(String set) throws IOException {
        String folder = System.getProperty("sporf.vectors", "");
        assumeTrue(!folder.isEmpty(), "needs -Dsporf.vectors=FOLDER");
        return new ObjectMapper().readTree(Path.of(folder, set, "vectors.json").toFile());
    }

    /** A hex string, or the concatenation of an array of them. */
    public static byte[] hex(JsonNode node) {
        StringBuilder text = new StringBuilder(node.asText(""));
        node.forEach(part -> text.append(part.asText()));
        return HexFormat.of().parseHex(text);
    }
}
