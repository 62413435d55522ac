package dev.sporf.attest.internal.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.FieldSyntax;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.Json;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads and writes an evidence file's member {@code lines}. */
final class SavedLines {
    private SavedLines() {}

    static CoveredLines parse(Json lines) {
        lines.only(Stream.of(FieldGroup.values()).map(FieldGroup::label).toArray(String[]::new));
        lines.get(FieldGroup.EXPOSED.label());
        Map<FieldGroup, List<FieldLine>> groups = new EnumMap<>(FieldGroup.class);
        for (FieldGroup group : FieldGroup.values()) {
            lines.find(group.label()).ifPresent(list -> groups.put(group, list.list(SavedLines::line)));
        }
        return new CoveredLines(groups);
    }

    private static FieldLine line(Json line) {
        String name = line.get("name").text();
        line.get("name").require(FieldSyntax.isName(name), "must be a field's name, in lower case");
        return line.find("hash").isPresent()
                ? new FieldLine(name, null, null, hash(line.only("name", "hash").get("hash")))
                : shown(name, line.only("name", "value", "salt"));
    }

    static FieldLine shown(String name, Json line) {
        String value = line.get("value").text();
        line.require(FieldSyntax.isName(name) && FieldSyntax.isBytes(value), "must have a field's name, and bytes");
        return FieldLine.of(name, value, hash(line.get("salt")));
    }

    /** With any other length, bytes could move between a salt and what follows it. */
    static byte[] hash(Json base64) {
        byte[] bytes = base64.base64();
        base64.require(bytes.length == Bytes.HASH_LENGTH, "must be " + Bytes.HASH_LENGTH + " bytes");
        return bytes;
    }

    static void write(CoveredLines lines, ObjectNode out) {
        lines.groups().forEach((group, members) -> {
            ArrayNode list = out.putArray(group.label());
            members.forEach(line -> write(line, list.addObject().put("name", line.name())));
        });
    }

    static void write(FieldLine line, ObjectNode out) {
        if (line.value() == null) {
            out.put("hash", line.hash());
        } else {
            out.put("value", line.value()).put("salt", line.salt());
        }
    }
}
