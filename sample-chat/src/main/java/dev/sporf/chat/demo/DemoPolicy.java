package dev.sporf.chat.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sporf.timeserver.TimeServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes one policy that approves the demo's servers as they are at the start. That is trust on first use: a real
 * policy is made from a release, away from the server.
 */
final class DemoPolicy {
    private static final ObjectMapper JSON = new ObjectMapper();

    private DemoPolicy() {}

    static void write(Path file, TimeServer time, List<DemoServer> nodes) throws IOException {
        JsonNode policy = JSON.readTree(time.matchingPolicy());
        ArrayNode servers = policy.withArrayProperty("servers");
        for (DemoServer node : nodes) {
            servers.addAll(JSON.readTree(node.matchingPolicy()).withArrayProperty("servers"));
        }
        JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), policy);
    }
}
