package dev.sporf.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.VerificationException;
import dev.sporf.messaging.Envelope;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The requests under {@code /api}. Nothing here knows of proofs: the filter adds them. Thread-safe. */
final class ChatApi extends JsonServlet {
    static final int MAX_ENVELOPES = 256;

    private static final int MAX_POST_BYTES = 16 << 10;
    private static final int MAX_DELIVERY_BYTES = 4 << 20;
    private static final String READ = "GET /rooms/";
    private static final String SAY = "POST /rooms/";

    private final Chat chat;

    ChatApi(Chat chat) {
        this.chat = chat;
    }

    @Override
    protected Object answer(String route, HttpServletRequest request) throws IOException, SQLException {
        if (route.startsWith(READ)) {
            return read(route.substring(READ.length()), number(request, "after"), number(request, "before"));
        }
        if (route.startsWith(SAY)) {
            return say(route.substring(SAY.length()), body(request, MAX_POST_BYTES));
        }
        return switch (route) {
            case "GET /server" ->
                Map.of(
                        "self", chat.self.toJson(),
                        "peers", chat.peers.stream().map(Member::toJson).toList(),
                        "rooms", chat.store.rooms());
            case "GET /rooms" -> Map.of("rooms", chat.store.rooms());
            case "POST /federation" -> receive(body(request, MAX_DELIVERY_BYTES).path("envelopes"));
            default -> throw new Refusal(404, "there is no such request");
        };
    }

    private Object read(String room, long after, long before) throws SQLException {
        return before == 0 ? chat.read(room, after) : chat.readBetween(room, after, before);
    }

    private Object say(String room, JsonNode json) throws SQLException {
        Post post = new Post(text(json, "user"), text(json, "text"));
        if (json.has("id")) {
            chat.sayOnce(room, post, text(json, "id"));
        } else {
            chat.say(room, List.of(post));
        }
        return Map.of("stored", 1);
    }

    /** Anyone may deliver: an envelope earns trust by its signature alone. */
    private Object receive(JsonNode encoded) throws SQLException {
        if (!encoded.isArray() || encoded.size() > MAX_ENVELOPES) {
            throw new Refusal(400, "the request needs an array of at most " + MAX_ENVELOPES + " \"envelopes\"");
        }
        List<Envelope> envelopes = new ArrayList<>();
        for (JsonNode base64 : encoded) {
            try {
                envelopes.add(Envelope.parse(Base64.getDecoder().decode(base64.asText())));
            } catch (VerificationException | IllegalArgumentException e) {
                throw new Refusal(400, "not an envelope in base64: " + e.getMessage());
            }
        }
        chat.receive(envelopes);
        return Map.of("stored", envelopes.size());
    }

    /** The value of {@code name=NUMBER} in the query, or 0 if it has none. */
    private static long number(HttpServletRequest request, String name) {
        String query = Objects.requireNonNullElse(request.getQueryString(), "");
        String value = Stream.of(query.split("&"))
                .filter(part -> part.startsWith(name + "="))
                .map(part -> part.substring(name.length() + 1))
                .findFirst()
                .orElse("0");
        if (!value.matches("[0-9]{1,18}")) {
            throw new Refusal(400, name + " must be a whole number");
        }
        return Long.parseLong(value);
    }
}
