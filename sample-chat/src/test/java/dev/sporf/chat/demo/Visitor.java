package dev.sporf.chat.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.messaging.Envelope;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A client of one server, which verifies by the policy that the demo wrote. */
final class Visitor {
    static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient PLAIN = HttpClient.newHttpClient();

    final SporfClient client;
    private final DemoServer server;

    Visitor(DemoServer server) throws IOException {
        this.server = server;
        client = SporfClient.builder(Policy.read(server.settings.policy())).build();
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(server.url().resolve(path));
    }

    HttpRequest.Builder post(String path, String json) {
        return request(path).header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json));
    }

    static HttpResponse<String> unverified(HttpRequest.Builder request) throws Exception {
        return PLAIN.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    VerifiedResponse<byte[]> attested(String path) throws Exception {
        return client.send(request(path).build(), Level.ATTESTED);
    }

    JsonNode get(String path) throws Exception {
        return JSON.readTree(client.send(request(path).build()).body());
    }

    int say(String room, String user, String text) throws Exception {
        String json = JSON.writeValueAsString(Map.of("user", user, "text", text));
        return client.send(post("/api/rooms/" + room, json).build()).statusCode();
    }

    int order(String action, String room) throws Exception {
        return unverified(post("/demo/api/" + action, "{\"room\": \"" + room + "\"}"))
                .statusCode();
    }

    int waitingIn(String room) throws Exception {
        for (JsonNode listed : get("/api/rooms").get("rooms")) {
            if (listed.get("name").asText().equals(room)) {
                return listed.get("unverified").asInt();
            }
        }
        throw new AssertionError("no room " + room);
    }

    /** Opens a room, and gives its messages, notes and warnings. */
    List<String> read(String room) throws Exception {
        List<String> lines = new ArrayList<>();
        for (JsonNode entry : get("/api/rooms/" + room).get("entries")) {
            if (entry.has("envelope")) {
                Envelope envelope = Envelope.parse(entry.get("envelope").binaryValue());
                lines.add(envelope.sender() + ": " + new String(envelope.payload(), UTF_8));
            } else {
                lines.add(entry.path("note").asText() + entry.path("warning").asText());
            }
        }
        return lines;
    }
}
