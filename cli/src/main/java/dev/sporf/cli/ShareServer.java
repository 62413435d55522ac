package dev.sporf.cli;

import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import picocli.CommandLine.Option;

/** The web server around an origin or a provider. A signal stops it in good order, which closes the servlet. */
final class ShareServer implements AutoCloseable {
    /** Where to listen. */
    static final class Options {
        @Option(names = "--port", paramLabel = "P", description = "Any free one by default.")
        int port;

        @Option(names = "--host", paramLabel = "ADDRESS", description = "127.0.0.1 by default; 0.0.0.0 for all.")
        String host = "127.0.0.1";
    }

    private final Server server = new Server();
    private final ServerConnector connector;
    private final String host;

    ShareServer(Options options, HttpServlet servlet, String mapping) throws IOException {
        if (options.port < 0 || options.port > 0xffff) {
            throw new IllegalArgumentException("--port is from 0 to 65535, not " + options.port);
        }
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        host = options.host;
        connector = new ServerConnector(server, new HttpConnectionFactory(http));
        connector.setHost(host);
        connector.setPort(options.port);
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler();
        ServletHolder holder = new ServletHolder(servlet);
        holder.setInitOrder(0);
        context.addServlet(holder, mapping);
        server.setHandler(context);
        server.setStopAtShutdown(true);
        try {
            connector.open();
        } catch (IOException e) {
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new IOException(
                    "cannot listen on " + host + " port " + options.port + ": "
                            + Objects.toString(cause, "no such address"),
                    e);
        }
        LifeCycle.start(server);
    }

    int port() {
        return connector.getLocalPort();
    }

    /** Prints the URL of {@code path}, and waits for a signal or an interrupt. */
    void runUntilStopped(PrintWriter out, String path) {
        out.println("ready: http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port() + path);
        try {
            server.join();
        } catch (InterruptedException e) {
            close(); // First, since it must not be interrupted.
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
