package dev.sporf.jmh.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.jmh.jvm.Heap;
import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.DispatcherType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.jspecify.annotations.Nullable;

/**
 * The server's program. Given a state folder it has the filter, and without one it is bare. It prints its origin, then
 * answers each line of its input with a number, and ends with its input.
 */
final class EventServer {
    private final EventServlet servlet = new EventServlet();
    private @Nullable SporfFilter filter;

    private EventServer() {}

    public static void main(String[] args) throws Exception {
        // Jetty's threads would keep a failed server alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> {
            System.err.println("bench: " + fault);
            System.exit(2);
        });
        Logger.getLogger("").setLevel(Level.WARNING);
        EventServer server = new EventServer();
        System.out.println(server.start(args.length == 0 ? null : args[0]));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(server.answer(List.of(line.split(" "))));
        }
        System.exit(0);
    }

    private String start(@Nullable String state) throws Exception {
        Server jetty = new Server();
        ServerConnector connector = new ServerConnector(jetty);
        connector.setHost("127.0.0.1");
        connector.setIdleTimeout(0);
        connector.setAcceptQueueSize(1024);
        connector.open();
        jetty.addConnector(connector);
        String origin = "http://127.0.0.1:" + connector.getLocalPort();
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(servlet, "/").setAsyncSupported(true);
        if (state != null) {
            filter = new SporfFilter(Map.of("tpm", "software", "state-dir", state, "origin", origin));
            context.addFilter(filter, "/*", EnumSet.allOf(DispatcherType.class)).setAsyncSupported(true);
        }
        jetty.setHandler(context);
        jetty.start();
        return origin;
    }

    private double answer(List<String> words) throws IOException, InterruptedException {
        return switch (words.get(0)) {
            case "send" -> (double) servlet.send(Integer.parseInt(words.get(1)), Integer.parseInt(words.get(2)));
            case "end" -> servlet.end();
            case "heap" -> Heap.liveMegabytes();
            case "direct" -> Heap.directMegabytes();
            case "quotes" -> quotes(Integer.parseInt(words.get(1)));
            default -> throw new IllegalArgumentException("no such question: " + words);
        };
    }

    /** Counts the quotes in that time from the latest one, so that the phase of the idle rate does not matter. */
    private int quotes(int seconds) throws InterruptedException {
        long age = epochAgeNanos();
        long end = System.nanoTime() - age + TimeUnit.SECONDS.toNanos(seconds);
        int count = 0;
        while (System.nanoTime() - end < 0) {
            Thread.sleep(10);
            long before = age;
            age = epochAgeNanos();
            count += age < before ? 1 : 0;
        }
        return count;
    }

    private long epochAgeNanos() {
        return Objects.requireNonNull(filter).stats().epochAge().orElseThrow().toNanos();
    }
}
