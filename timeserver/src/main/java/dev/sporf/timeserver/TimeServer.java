package dev.sporf.timeserver;

import dev.sporf.prover.Settings;
import dev.sporf.prover.TimeProver;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * A server that quotes its clock, so that web servers can show how fresh their proofs are.
 *
 * <pre>{@code
 * try (TimeServer server = TimeServer.start(Map.of("tpm", "software", "port", "0"))) {
 *     filterSettings.put("time-server", server.uri().toString());
 * }
 * }</pre>
 *
 * <p>It speaks plain HTTP: clients verify all that it says. Thread-safe.
 */
public final class TimeServer implements AutoCloseable {
    static final List<String> SETTINGS = Stream.concat(Stream.of("host", "port"), TimeProver.SETTINGS.stream())
            .toList();

    private final TimeProver prover;
    private final Server jetty;

    private TimeServer(TimeProver prover, Server jetty) {
        this.prover = prover;
        this.jetty = jetty;
    }

    /**
     * Measures the program's own jars and starts to serve. With the software attester it writes a matching {@code
     * policy.json} into {@code state-dir} ({@code sporf-time-state}).
     *
     * @param settings {@code host} (127.0.0.1), {@code port} (8090; 0 for any), {@code policy}, and the filter's
     *     settings for the attester, of which {@code tpm} is required
     * @throws IllegalArgumentException naming a setting that is unknown, missing or wrong
     * @throws IOException if the TPM is away or the port is taken
     */
    public static TimeServer start(Map<String, String> settings) throws IOException {
        Settings given = new Settings(settings, SETTINGS);
        ServerConnector connector =
                listen(given.text("host").orElse("127.0.0.1"), (int) given.number("port", 0, 65_535, 8090));
        TimeProver prover = null;
        try {
            prover = TimeProver.start(given.only(TimeProver.SETTINGS), TimeServer.class.getClassLoader());
            connector.getServer().setHandler(new TimeHandler(prover::serve));
            LifeCycle.start(connector.getServer());
            return new TimeServer(prover, connector.getServer());
        } catch (IOException | RuntimeException e) {
            connector.close();
            if (prover != null) {
                prover.close();
            }
            throw e;
        }
    }

    /** The JSON of a policy that approves this server as it is now: trust on first use, for tests and demonstrations. */
    public byte[] matchingPolicy() throws IOException {
        return prover.matchingPolicy();
    }

    /** The value for a filter's {@code time-server} setting. */
    public URI uri() {
        return jetty.getURI();
    }

    /** Stops the server and all its threads. Closing twice does no harm. */
    @Override
    public synchronized void close() {
        if (jetty.isStarted()) {
            prover.close();
            LifeCycle.stop(jetty);
        }
    }

    /** Binds first, so that a port that is taken is found before anything is measured. */
    private static ServerConnector listen(String host, int port) throws IOException {
        QueuedThreadPool threads = new QueuedThreadPool(16, 2);
        threads.setName("sporf-timeserver");
        Server jetty = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        ServerConnector connector = new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(http));
        connector.setHost(host);
        connector.setPort(port);
        connector.open();
        jetty.addConnector(connector);
        return connector;
    }
}
