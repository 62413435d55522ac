package dev.sporf.cryptoserver.internal.server;

import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Json;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The rules that the server's JSON files share. */
final class SettingsFile {
    private static final int MAX_BYTES = 1 << 20;

    private SettingsFile() {}

    /** Reads a file of version 1 with {@code reader}. Every error names the file. */
    static <T> T read(Path file, Function<Json, T> reader) throws IOException {
        byte[] bytes = Pem.readBytes(file, MAX_BYTES, "the file");
        try {
            Json root = Json.parseSettings(bytes, file.toString());
            Json version = root.get("version");
            version.require(version.integer(0, Json.MAX_INTEGER) == 1, "must be 1");
            return reader.apply(root);
        } catch (FormatException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** An absent object has none. */
    static Map<String, Json> members(Json parent, String name) {
        return parent.find(name).map(Json::members).orElse(Map.of());
    }

    /** An absent array has none. */
    static <T> List<T> elements(Json parent, String name, Function<Json, T> element) {
        return parent.find(name).map(array -> array.list(element)).orElse(List.of());
    }

    static int integer(Json parent, String name, int min, int max, int otherwise) {
        return parent.find(name).map(value -> (int) value.integer(min, max)).orElse(otherwise);
    }

    static String text(Json value) {
        value.require(!value.text().isEmpty(), "must be a string that is not empty");
        return value.text();
    }
}
