package dev.sporf.it.extension;

import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.DispatcherType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ResourceServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;

/** The {@link Shop} and its static files on Jetty, behind the filter and a {@link Wire}. */
final class Site implements AutoCloseable {
    final String origin;
    final Path policy;
    final SporfFilter filter;
    final Wire wire;
    final Ticker ticker = new Ticker();

    private final Server jetty = new Server();

    Site(Path folder, Map<String, String> more) throws Exception {
        Path assets = Files.createDirectories(folder.resolve("assets"));
        for (String name : Shop.objects().mapToObj(Shop::objectName).toList()) {
            // A file that has only just changed gets no static proof.
            Files.setLastModifiedTime(
                    Files.writeString(assets.resolve(name), Shop.object(name)),
                    FileTime.fromMillis(1_000_000_000_000L));
        }
        ServerConnector connector = new ServerConnector(jetty, 1, 1);
        connector.setHost("127.0.0.1");
        connector.open();
        jetty.addConnector(connector);
        origin = "http://localhost:" + connector.getLocalPort();
        policy = folder.resolve("policy.json");

        Map<String, String> settings = new HashMap<>(Map.of(
                "tpm",
                "software",
                "software-quote-millis",
                "100",
                "state-dir",
                folder.toString(),
                "origin",
                origin,
                "static",
                "/assets=" + assets));
        settings.putAll(more);
        filter = new SporfFilter(settings);
        ServletContextHandler context = new ServletContextHandler("/");
        context.addFilter(filter, "/*", EnumSet.allOf(DispatcherType.class)).setAsyncSupported(true);
        context.addServlet(new Shop(), "/").setAsyncSupported(true);
        context.addServlet(ticker, "/ticker").setAsyncSupported(true);
        ServletHolder files = context.addServlet(ResourceServlet.class, "/assets/*");
        files.setInitParameter("baseResource", assets.toUri().toString());
        files.setInitParameter("cacheControl", "max-age=3600");
        wire = new Wire(context);
        jetty.setHandler(wire);
        jetty.start();
    }

    String url(String path) {
        return origin + path;
    }

    @Override
    public void close() {
        wire.reset();
        LifeCycle.stop(jetty);
    }
}
