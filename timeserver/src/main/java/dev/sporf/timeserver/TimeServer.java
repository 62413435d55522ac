package dev.sporf.timeserver;

import dev.sporf.prover.internal.attester.ApplicationFiles;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import dev.sporf.prover.internal.node.ReplyBudget;
import dev.sporf.prover.internal.settings.SettingParser;
import dev.sporf.prover.internal.time.TimeKeeper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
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
    static final List<String> SETTINGS = Stream.concat(
                    Stream.of("host", "port", "policy"), AttesterSettings.NAMES.stream())
            .toList();

    private final Attester attester;
    private final TimeKeeper keeper;
    private final Server jetty;

    private TimeServer(Attester attester, TimeKeeper keeper, Server jetty) {
        this.attester = attester;
        this.keeper = keeper;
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
        SettingParser.requireKnown(settings.keySet(), SETTINGS);
        AttesterSettings chosen = attesterOf(settings);
        SettingParser own = new SettingParser(settings::get);
        Path policy = own.get("policy", Path::of).orElse(null);
        ServerConnector connector = listen(
                own.text("host").orElse("127.0.0.1"),
                own.get("port", text -> SettingParser.intInRange(text, 0, 65_535)).orElse(8090));
        Attester attester = null;
        try {
            attester = Attester.open(chosen);
            attester.measure(ApplicationFiles.of(TimeServer.class.getClassLoader()));
            if (attester.isSoftware()) {
                Files.createDirectories(chosen.stateDir());
                MatchingPolicy.write(
                        MatchingPolicy.time(attester), chosen.stateDir().resolve("policy.json"));
            }
            TimeKeeper keeper = TimeKeeper.start(attester, Clock.systemUTC(), policy);
            connector.getServer().setHandler(new EndpointHandler(keeper.endpoints(), new ReplyBudget()));
            LifeCycle.start(connector.getServer());
            return new TimeServer(attester, keeper, connector.getServer());
        } catch (IOException | RuntimeException e) {
            connector.close();
            if (attester != null) {
                attester.close();
            }
            throw e;
        }
    }

    /** The value for a filter's {@code time-server} setting. */
    public URI uri() {
        return jetty.getURI();
    }

    /** Stops the server and all its threads. Closing twice does no harm. */
    @Override
    public synchronized void close() {
        if (jetty.isStarted()) {
            keeper.close();
            LifeCycle.stop(jetty);
            attester.close();
        }
    }

    /** The state folder is not the filter's by default, since each writes its own key and policy there. */
    static AttesterSettings attesterOf(Map<String, String> settings) {
        String stateDir = new SettingParser(settings::get).text("state-dir").orElse("sporf-time-state");
        return AttesterSettings.parse(name -> name.equals("state-dir") ? stateDir : settings.get(name));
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
