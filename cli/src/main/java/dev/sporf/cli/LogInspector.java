package dev.sporf.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.internal.codec.Printable;
import java.nio.file.Path;

final class LogInspector implements Inspector {
    @Override
    public boolean recognizes(byte[] content) {
        return LogFiles.recognizes(content);
    }

    @Override
    public void describe(Path file, byte[] content, ObjectNode json) {
        ArrayNode entries = json.put("type", "measurement-log").putArray("entries");
        for (LogEntry entry : LogFiles.parse(content)) {
            entries.addObject()
                    .put("pcr", entry.pcr())
                    .put("template", entry.template())
                    .put("algorithm", Printable.of(entry.algorithm()))
                    .put("digest", entry.digestHex())
                    .put("path", Printable.of(entry.path()))
                    .put("violation", entry.violation());
        }
    }
}
