package dev.sporf.chat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;

/** Answers requests with JSON, and failures with {@code {"error": "…"}}. Thread-safe. */
public abstract class JsonServlet extends HttpServlet {
    static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

    private static final System.Logger LOG = System.getLogger(JsonServlet.class.getName());

    /**
     * Returns what to send as JSON, or throws a {@link Refusal}.
     *
     * @param route the method and the path below this servlet, as in {@code GET /rooms}
     */
    protected abstract Object answer(String route, HttpServletRequest request) throws IOException, SQLException;

    @Override
    protected final void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
        Object body;
        try {
            body = answer(method + " " + Objects.requireNonNullElse(request.getPathInfo(), "/"), request);
        } catch (Refusal e) {
            response.setStatus(e.status);
            body = Map.of("error", e.getMessage());
        } catch (IOException | SQLException | RuntimeException e) {
            LOG.log(Level.ERROR, "A request failed", e);
            response.setStatus(500);
            body = Map.of("error", "the server failed; its log says why");
        }
        response.setContentType("application/json");
        response.setHeader("Cache-Control", "no-store");
        response.getOutputStream().write(JSON.writeValueAsBytes(body));
    }

    /** Reads the request's JSON, which is refused if it is longer than {@code maxBytes}. */
    protected static JsonNode body(HttpServletRequest request, int maxBytes) throws IOException {
        byte[] bytes = request.getInputStream().readNBytes(maxBytes + 1);
        if (bytes.length > maxBytes) {
            throw new Refusal(413, "the request has more than " + maxBytes + " bytes");
        }
        try {
            return JSON.readTree(bytes);
        } catch (IOException e) {
            throw new Refusal(400, "the request is not JSON");
        }
    }

    /** Returns a member that must be a string. */
    protected static String text(JsonNode object, String name) {
        if (!object.path(name).isTextual()) {
            throw new Refusal(400, "the request needs the string \"" + name + "\"");
        }
        return object.path(name).asText();
    }
}
