package dev.sporf.it;

import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

/** An application at /app whose handlers the test supplies, with or without the filter. */
final class TestSite {
    static final String CONTEXT = "/app";
    static final int MAX_PART_BYTES = 200_000;
    /** The attribute that holds a handler to run as the error page. */
    static final String ERROR_PAGE = "error page";

    private final Path state;
    private final Map<String, Case.Handler> handlers = new ConcurrentHashMap<>();
    private final Map<String, List<String>> notes = new ConcurrentHashMap<>();
    private final AtomicInteger running = new AtomicInteger();
    private final Container container;
    private SporfFilter filter;
    private Client client;

    /** @param install adds the filter, if there is to be one, given its settings */
    TestSite(
            Path scratch,
            Map<String, String> settings,
            boolean gzip,
            BiFunction<ServletContext, Map<String, String>, SporfFilter> install)
            throws Exception {
        state = Files.createTempDirectory(scratch, "state");
        Map<String, String> all = new HashMap<>(Map.of("tpm", "software", "state-dir", state.toString()));
        all.putAll(settings);
        Map<Integer, String> errorPages = Map.of(409, "/error", 500, "/error");
        container = Container.start(
                new Container.Application(CONTEXT, files(scratch), errorPages, gzip, (classes, context) -> {
                    filter = install.apply(context, all);
                    ServletRegistration.Dynamic servlet = context.addServlet("cases", new Cases());
                    servlet.setAsyncSupported(true);
                    servlet.setMultipartConfig(
                            new MultipartConfigElement(scratch.toString(), MAX_PART_BYTES, -1, 1000));
                    servlet.addMapping("/case/*", "/error");
                }),
                scratch);
    }

    static TestSite bare(Path scratch) throws Exception {
        return new TestSite(scratch, Map.of(), false, (context, settings) -> null);
    }

    static TestSite filtered(Path scratch, Map<String, String> settings) throws Exception {
        return new TestSite(scratch, settings, false, SporfFilter::register);
    }

    /** The folder that the default servlet serves. */
    static Path files(Path scratch) throws IOException {
        return Files.createDirectories(scratch.resolve("files")).toRealPath();
    }

    /** Puts the handler at a URL of its own. */
    URI serve(String name, Case.Handler handler) {
        handlers.put(name, handler);
        return url("/case/" + name.replace(" ", "%20"));
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + container.port() + CONTEXT + path);
    }

    /** What the handler noted, once it has returned: a response can be complete before that. */
    List<String> notes(String name) throws Exception {
        Eventually.holds("the handlers have returned", () -> running.get() == 0);
        return notes.getOrDefault(name, List.of());
    }

    SporfFilter filter() {
        return filter;
    }

    Path policy() {
        return state.resolve("policy.json");
    }

    Client client() throws IOException {
        if (client == null) {
            client = new Client(policy());
        }
        return client;
    }

    void stop() throws Exception {
        container.stop();
    }

    private final class Cases extends HttpServlet {
        private static final String NAME = "name";

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            if (request.getAttribute(ERROR_PAGE) != null) {
                request.setAttribute(Call.NEXT, request.getAttribute(ERROR_PAGE));
            } else if (request.getServletPath().equals("/error")) {
                response.setContentType("text/plain;charset=UTF-8");
                response.getWriter().print("Désolé: " + response.getStatus());
                return;
            }
            if (request.getAttribute(NAME) == null) {
                request.setAttribute(NAME, request.getPathInfo().substring(1));
            }
            String name = (String) request.getAttribute(NAME);
            Case.Handler handler =
                    request.getAttribute(Call.NEXT) instanceof Case.Handler next ? next : handlers.get(name);
            running.incrementAndGet();
            try {
                handler.handle(
                        new Call(request, response, notes.computeIfAbsent(name, key -> new CopyOnWriteArrayList<>())));
            } catch (IOException | ServletException | RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new ServletException(e);
            } finally {
                running.decrementAndGet();
            }
        }
    }
}
