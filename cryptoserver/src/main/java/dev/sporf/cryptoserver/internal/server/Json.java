package dev.sporf.cryptoserver.internal.server;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A place in one of the server's files, which may be absent. A value of the wrong kind throws
 * IllegalArgumentException with the path to it.
 */
record Json(String path, JsonNode node) {
    private static final int MAX_BYTES = 1 << 20;
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Reads a file of version 1 with {@code reader}. Every error names the file. */
    static <T> T read(Path file, Function<Json, T> reader) throws IOException {
        byte[] bytes = Pem.readBytes(file, MAX_BYTES, "the file");
        try {
            Json root = new Json("", MAPPER.readTree(bytes));
            Json version = root.get("version");
            version.require(version.node.isInt() && version.node.intValue() == 1, "must be 1");
            return reader.apply(root);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw new IOException(file + (at == null ? "" : ":" + at.getLineNr()) + ": " + e.getOriginalMessage(), e);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    Json get(String name) {
        return new Json(path.isEmpty() ? name : path + "." + name, node.path(name));
    }

    boolean isPresent() {
        return !node.isMissingNode();
    }

    /** Refuses any other member, since a misspelt one would otherwise do nothing. */
    void allow(String... names) {
        String refusal = "is not a setting here; these are: " + String.join(", ", names);
        members().forEach((name, value) -> value.require(List.of(names).contains(name), refusal));
    }

    /** An absent object has none. */
    Map<String, Json> members() {
        require(node.isObject() || !isPresent(), "must be an object");
        Map<String, Json> members = new LinkedHashMap<>();
        node.fieldNames().forEachRemaining(name -> members.put(name, get(name)));
        return members;
    }

    /** An absent array has none. */
    List<Json> elements() {
        require(node.isArray() || !isPresent(), "must be an array");
        List<Json> elements = new ArrayList<>();
        node.forEach(each -> elements.add(new Json(path + "[" + elements.size() + "]", each)));
        return elements;
    }

    String text() {
        require(node.isTextual() && !node.textValue().isEmpty(), "must be a string that is not empty");
        return node.textValue();
    }

    String oneOf(String... choices) {
        require(node.isTextual() && List.of(choices).contains(text()), "must be one of " + List.of(choices));
        return text();
    }

    int integer(int min, int max, int otherwise) {
        int value = node.asInt(otherwise);
        require(
                !isPresent() || (node.isInt() && value >= min && value <= max),
                "must be a whole number from " + min + " to " + max);
        return value;
    }

    double fraction(double otherwise) {
        double value = node.asDouble(otherwise);
        require(!isPresent() || (node.isNumber() && value >= 0 && value <= 1), "must be a number from 0 to 1");
        return value;
    }

    boolean flag() {
        require(!isPresent() || node.isBoolean(), "must be true or false");
        return node.booleanValue();
    }

    void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(path + " " + otherwise);
        }
    }
}
