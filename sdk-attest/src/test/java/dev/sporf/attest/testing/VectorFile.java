package dev.sporf.attest.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A file in vectors/, with one case a line and each repeated value written once, in "shared". */
public final class VectorFile {
    public static final String SHARING = "A string \"$N\" stands for shared[N], which may hold such strings too.";
    private static final int WORTH_SHARING = 40;

    private final Map<String, Integer> counts = new HashMap<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<JsonNode> shared = new ArrayList<>();

    private VectorFile() {}

    /** The committed file. With -Dsporf.writeVectors, it is first replaced by the generated one. */
    public static JsonNode load(String name, ObjectNode generated) throws IOException {
        if (Boolean.getBoolean("sporf.writeVectors")) {
            Files.writeString(path(name), new VectorFile().write(generated));
        }
        return read(name);
    }

    /** The committed file. */
    public static JsonNode read(String name) throws IOException {
        JsonNode root = new ObjectMapper().readTree(path(name).toFile());
        return expand(root, root.get("shared"));
    }

    private static Path path(String name) {
        return Path.of(System.getProperty("sporf.root"), "conformance", name);
    }

    private static JsonNode expand(JsonNode node, JsonNode shared) {
        return node.isTextual() && node.textValue().matches("\\$\\d+")
                ? expand(shared.get(Integer.parseInt(node.textValue().substring(1))), shared)
                : mapChildren(node, child -> expand(child, shared));
    }

    private String write(ObjectNode root) {
        root.forEach(this::count);
        Map<String, JsonNode> sections = new LinkedHashMap<>();
        root.properties()
                .forEach(section -> sections.put(section.getKey(), mapChildren(section.getValue(), this::share)));
        sections.put("shared", root.arrayNode().addAll(shared));
        List<String> written = new ArrayList<>();
        sections.forEach((name, section) -> {
            List<String> lines = new ArrayList<>();
            section.forEach(line -> lines.add(line.toString()));
            written.add("\"" + name + "\": [\n" + String.join(",\n", lines) + "\n]");
        });
        return "{\n" + String.join(",\n", written) + "\n}\n";
    }

    private void count(JsonNode node) {
        if (counts.merge(node.toString(), 1, Integer::sum) == 1) {
            node.forEach(this::count);
        }
    }

    private JsonNode share(JsonNode node) {
        String text = node.toString();
        if (text.length() < WORTH_SHARING || counts.get(text) == 1 || node.has("result")) {
            return mapChildren(node, this::share);
        }
        if (!numbers.containsKey(text)) {
            JsonNode compact = mapChildren(node, this::share);
            numbers.put(text, shared.size());
            shared.add(compact);
        }
        return new TextNode("$" + numbers.get(text));
    }

    private static JsonNode mapChildren(JsonNode node, UnaryOperator<JsonNode> change) {
        if (node instanceof ObjectNode object) {
            ObjectNode copy = object.objectNode();
            object.properties().forEach(member -> copy.set(member.getKey(), change.apply(member.getValue())));
            return copy;
        }
        if (node instanceof ArrayNode array) {
            ArrayNode copy = array.arrayNode();
            array.forEach(element -> copy.add(change.apply(element)));
            return copy;
        }
        return node;
    }
}
