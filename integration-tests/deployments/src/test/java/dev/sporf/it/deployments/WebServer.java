package dev.sporf.it.deployments;

import dev.sporf.servlet.SporfFilter;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.jetty.ee10.servlet.DefaultServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.LocalConnector;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty with the filter, the {@link Shop} at {@code /shop/*}, and the files of a folder at the other paths. */
final class WebServer implements AutoCloseable {
    /** Tells a test which server answered. */
    static final String SERVED_BY = "X-Port";

    static final int THREADS = 16;

    final Shop shop = new Shop();
    /** The method and path of each request so far. */
    final Queue<String> requests = new ConcurrentLinkedQueue<>();

    private final Server jetty = new Server(new QueuedThreadPool(THREADS, THREADS));
    private final GracefulHandler graceful = new GracefulHandler();
    private final Map<String, String> settings;
    private final Path state;
    private final int port;
    private SporfFilter filter;

    WebServer(Path state, Path files, int port, String contextPath, Map<String, String> more) throws Exception {
        this.state = state;
        settings = new HashMap<>(Map.of("tpm", "software", "state-dir", state.toString()));
        settings.putAll(more);
        ServletContextHandler context = new ServletContextHandler(contextPath);
        context.setBaseResourceAsPath(files);
        context.addServlet(DefaultServlet.class, "/").setInitParameter("cacheControl", Shop.FOR_AN_HOUR);
        ServletHolder application = new ServletHolder(shop);
        application.setAsyncSupported(true);
        context.addServlet(application, "/shop/*");
        context.addServletContainerInitializer(
                (classes, servlets) -> filter = SporfFilter.register(servlets, settings));

        ServerConnector connector = new ServerConnector(jetty, 1, 1);
        connector.setHost(Daemon.HOST);
        connector.setPort(port);
        connector.open();
        this.port = connector.getLocalPort();
        jetty.addConnector(connector);
        graceful.setHandler(new Handler.Wrapper(context) {
            @Override
            public boolean handle(Request request, Response response, Callback callback) throws Exception {
                requests.add(request.getMethod() + " " + request.getHttpURI().getPath());
                response.getHeaders().put(SERVED_BY, WebServer.this.port);
                if (request.getHttpURI().getPath().endsWith(".html")) {
                    response.getHeaders().put("Content-Security-Policy", "sandbox");
                }
                return super.handle(request, response, callback);
            }
        });
        jetty.setHandler(graceful);
        try {
            jetty.start();
        } catch (Exception e) {
            connector.close();
            jetty.stop();
            throw e;
        }
    }

    /** Runs in the working folder. The arguments are {@code --port N}, and {@code --NAME VALUE} for each setting. */
    public static void main(String[] arguments) throws Exception {
        Map<String, String> settings = new HashMap<>();
        for (int i = 0; i < arguments.length; i += 2) {
            settings.put(arguments[i].substring(2), arguments[i + 1]);
        }
        int port = Integer.parseInt(settings.remove("port"));
        Path here = Path.of("").toAbsolutePath();
        System.out.println("ready: " + new WebServer(here, here, port, "/", settings).url("/"));
    }

    int port() {
        return port;
    }

    URI url(String path) {
        return Deployments.local(port).resolve(path);
    }

    SporfFilter filter() {
        return filter;
    }

    Path state() {
        return state;
    }

    Map<String, String> settings() {
        return settings;
    }

    long count(String requestPart) {
        return requests.stream()
                .filter(request -> request.contains(requestPart))
                .count();
    }

    long requestsUnderWay() {
        return graceful.getCurrentRequestCount();
    }

    /** HTTP connections that need no file descriptors, of which a process may have too few. */
    LocalConnector connectInMemory() throws Exception {
        HttpConfiguration http = new HttpConfiguration();
        http.setHeaderCacheSize(0);
        LocalConnector connector = new LocalConnector(jetty, new HttpConnectionFactory(http));
        connector.setIdleTimeout(0);
        jetty.addConnector(connector);
        connector.start();
        jetty.manage(connector);
        return connector;
    }

    /** Stops as an operator would: it answers 503 to new requests, and finishes those that it has. */
    void drain() throws Exception {
        graceful.shutdown().get();
        // Jetty can leave open a socket that it accepts while it stops, and this process does not exit to close it.
        jetty.getConnectors()[0].shutdown().get();
        close();
    }

    @Override
    public void close() {
        LifeCycle.stop(jetty);
    }
}
