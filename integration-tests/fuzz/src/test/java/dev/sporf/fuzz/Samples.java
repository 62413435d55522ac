package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.VerifyingKey;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.testing.VectorFile;
import dev.sporf.internal.codec.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** The files in conformance/v1, and the cases in the vector files beside it. */
public final class Samples {
    public static final Path ROOT = Path.of(System.getProperty("sporf.root"));
    static final ObjectMapper JSON = new ObjectMapper();
    static final List<String> KEY_TYPES = List.of("ed25519", "ecdsa-p256", "rsa-pss", "ml-dsa-65");
    static final String PASSPHRASE = "sample passphrase";

    private Samples() {}

    public static Path path(String name) {
        return ROOT.resolve("conformance/v1").resolve(name);
    }

    public static byte[] read(String name) throws IOException {
        return Files.readAllBytes(path(name));
    }

    /** The files of a folder whose names match, in order. */
    public static List<byte[]> readAll(String folder, String pattern) throws IOException {
        List<byte[]> contents = new ArrayList<>();
        try (Stream<Path> files = Files.list(path(folder))) {
            for (Path file : files.sorted().toList()) {
                if (file.getFileName().toString().matches(pattern)) {
                    contents.add(Files.readAllBytes(file));
                }
            }
        }
        return contents;
    }

    public static JsonNode json(String name) throws IOException {
        return JSON.readTree(read(name));
    }

    public static VerifyingKey key(String type) throws IOException {
        return VerifyingKey.fromPem(path("keys/" + type + ".pub"));
    }

    /** The epoch that proves the sample evidence. Its quote is a swtpm's. */
    public static Answer.Inclusion proof() throws IOException {
        return (Answer.Inclusion)
                ProofBundle.parse(base64(json("web/evidence.json").get("proofs")))
                        .answers()
                        .get(0);
    }

    static JsonNode vectors(String name) throws IOException {
        return VectorFile.read(name + ".json");
    }

    public static byte[] base64(JsonNode text) {
        return Base64.getDecoder().decode(text.asText());
    }

    /** A document of a vector file, with a member on each line. */
    static byte[] document(JsonNode node) {
        return node.isTextual() ? node.asText().getBytes(UTF_8) : Json.toBytes(node);
    }

    /** A new, empty folder that {@code mvn clean} removes. */
    public static Path scratch() throws IOException {
        return Files.createTempDirectory(
                Files.createDirectories(ROOT.resolve("integration-tests/fuzz/target/scratch")), "run");
    }
}
