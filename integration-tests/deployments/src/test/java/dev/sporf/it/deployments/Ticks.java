package dev.sporf.it.deployments;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Numbered events for pages of any origin: {@code count} of them, after the Last-Event-ID. With {@code hold=NAME} the
 * stream stays open, and {@code poke=NAME} adds an event to it, after {@link #load} if the query has that too.
 */
final class Ticks {
    volatile Callable<?> load = () -> null;

    private final Map<String, AsyncContext> held = new ConcurrentHashMap<>();

    void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setHeader("Access-Control-Allow-Origin", "*");
        response.setHeader("Access-Control-Allow-Headers", "last-event-id, x-tenant");
        if (request.getMethod().equals("OPTIONS")) {
            return;
        }
        if (request.getParameter("poke") != null) {
            poke(request);
            return;
        }
        response.setContentType("text/event-stream");
        String tenant = Objects.requireNonNullElse(request.getHeader("X-Tenant"), "tick");
        int last = Math.max(0, request.getIntHeader("Last-Event-ID"));
        for (int id = last + 1; id <= last + Integer.parseInt(request.getParameter("count")); id++) {
            send(response, "retry: 1\nid: " + id + "\ndata: " + tenant + " " + id + "\n\n");
        }
        if (request.getParameter("hold") != null) {
            AsyncContext stream = request.startAsync();
            stream.setTimeout(0);
            held.put(request.getParameter("hold"), stream);
        }
    }

    private void poke(HttpServletRequest request) throws IOException {
        Deployments.eventually().until(() -> held.containsKey(request.getParameter("poke")));
        try {
            if (request.getParameter("load") != null) {
                load.call();
            }
        } catch (Exception e) {
            throw new IOException(e);
        }
        send(held.get(request.getParameter("poke")).getResponse(), "data: poked\n\n");
    }

    private static void send(ServletResponse response, String event) throws IOException {
        response.getOutputStream().print(event);
        response.flushBuffer();
    }
}
