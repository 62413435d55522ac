package dev.sporf.servlet;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.server.LocalConnector;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The warning about the filter's mapping, when an async dispatch never reaches the filter. */
class AsyncWarningTest {
    private static final String WARNING = "not mapped to the ASYNC dispatcher";

    @TempDir
    Path state;

    @Test
    void aMissingMappingIsNamed() throws Exception {
        assertThat(logOfADispatch(EnumSet.of(DispatcherType.REQUEST), false)).contains(WARNING);
    }

    @Test
    void aDispatchIntoAStoppedApplicationIsNotBlamedOnTheMapping() throws Exception {
        assertThat(logOfADispatch(EnumSet.allOf(DispatcherType.class), true)).doesNotContain(WARNING);
    }

    private String logOfADispatch(EnumSet<DispatcherType> mapping, boolean stopFirst) throws Exception {
        CompletableFuture<AsyncContext> waiting = new CompletableFuture<>();
        CompletableFuture<Boolean> completed = new CompletableFuture<>();
        ServletContextHandler app = new ServletContextHandler("/");
        var settings = Map.of("tpm", "software", "state-dir", state.toString(), "origin", "http://localhost");
        app.addFilter(new SporfFilter(settings), "/*", mapping).setAsyncSupported(true);
        HttpServlet poll = new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) {
                if (request.getDispatcherType() == DispatcherType.REQUEST) {
                    Request.addCompletionListener(
                            ServletContextRequest.getServletContextRequest(request),
                            failure -> completed.complete(true));
                    waiting.complete(request.startAsync());
                }
            }
        };
        app.addServlet(poll, "/poll").setAsyncSupported(true);
        Server server = new Server();
        LocalConnector connector = new LocalConnector(server);
        server.addConnector(connector);
        server.setHandler(app);

        ByteArrayOutputStream log = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
        Logger logger = Logger.getLogger(Services.LOG.getName());
        logger.addHandler(handler);
        try {
            server.start();
            connector.executeRequest("GET /poll HTTP/1.1\r\nHost: localhost\r\n\r\n");
            AsyncContext context = waiting.get(90, SECONDS);
            if (stopFirst) {
                app.stop();
            }
            context.dispatch();
            completed.get(90, SECONDS);
        } finally {
            server.stop();
            logger.removeHandler(handler);
            handler.close();
        }
        return log.toString(StandardCharsets.UTF_8);
    }
}
