package dev.sporf.chat;

import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;

/** The chat as a web application. One filter, first in the chain, proves every response. */
public final class ChatApp {
    private ChatApp() {}

    /**
     * Returns the application, ready for a Jetty server.
     *
     * @param origins where browsers reach it, as the filter was told
     * @param policy the file by which the page judges this server
     */
    public static ServletContextHandler of(Chat chat, SporfFilter sporf, List<String> origins, Path policy) {
        ServletContextHandler app = new ServletContextHandler("/");
        app.addFilter(sporf, "/*", EnumSet.allOf(DispatcherType.class)).setAsyncSupported(true);
        app.addFilter(new Guard(origins), "/*", EnumSet.of(DispatcherType.REQUEST))
                .setAsyncSupported(true);
        app.addServlet(new ChatApi(chat), "/api/*");
        app.addServlet(chat.changes, "/api/changes").setAsyncSupported(true);
        app.addServlet(new Pages("/"), "/").setAsyncSupported(true);
        app.addServlet(new PolicyPage(policy), "/policy.json");
        return app;
    }

    private static final class PolicyPage extends HttpServlet {
        private final Path file;

        PolicyPage(Path file) {
            this.file = file;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("application/json");
            response.setHeader("Cache-Control", "no-store");
            if (Files.exists(file)) {
                Files.copy(file, response.getOutputStream());
            } else {
                response.setStatus(503); // It is written once the servers have started.
            }
        }
    }
}
