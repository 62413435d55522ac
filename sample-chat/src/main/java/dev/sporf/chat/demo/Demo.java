package dev.sporf.chat.demo;

import dev.sporf.chat.Post;
import dev.sporf.timeserver.TimeServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two chat servers and a time server in one process. Thread-safe. */
final class Demo implements AutoCloseable {
    record Settings(int port, Path state, String tpm, int quoteMillis) {
        boolean isPretend() {
            return tpm.equals("software") || tpm.startsWith("software:");
        }

        /** Each server has a pretend machine of its own, but a real TPM and its log are shared. */
        Path machineFolder(String server) {
            return state.resolve(isPretend() ? server : "tpm");
        }

        Map<String, String> machine(String server) {
            return new HashMap<>(Map.of(
                    "tpm", tpm,
                    "state-dir", machineFolder(server).toString(),
                    "software-quote-millis", String.valueOf(quoteMillis)));
        }

        Path policy() {
            return state.resolve("policy.json");
        }
    }

    static final String TIME_SERVER = "time";

    final DemoServer north;
    final DemoServer south;

    /** How to stop what has started, newest first. */
    private final Deque<Runnable> stops;

    private Demo(DemoServer north, DemoServer south, Deque<Runnable> stops) {
        this.north = north;
        this.south = south;
        this.stops = stops;
    }

    /** Ports and databases come first, so that a second demo fails before it disturbs the files of one that runs. */
    static Demo start(Settings settings) throws IOException, SQLException {
        if (Files.isRegularFile(settings.state())) {
            throw new IOException(settings.state() + " is a file, not a folder");
        }
        boolean isNew = !Files.exists(settings.policy());
        Deque<Runnable> stops = new ArrayDeque<>();
        try {
            DemoServer north = DemoServer.open("north", settings.port(), settings);
            stops.push(north::close);
            DemoServer south = DemoServer.open("south", settings.port() == 0 ? 0 : settings.port() + 1, settings);
            stops.push(south::close);

            Map<String, String> timeSettings = settings.machine(TIME_SERVER);
            timeSettings.put("port", "0");
            TimeServer time = TimeServer.start(timeSettings);
            stops.addLast(time::close);

            north.boot(south, time.uri());
            south.boot(north, time.uri());
            DemoPolicy.write(settings.policy(), time, List.of(north, south));
            if (isNew) {
                welcome(north, south);
            }
            return new Demo(north, south, stops);
        } catch (IOException | SQLException | RuntimeException e) {
            stops.forEach(Runnable::run);
            throw e;
        }
    }

    private static void welcome(DemoServer north, DemoServer south) throws SQLException {
        north.chat()
                .say(
                        "lobby",
                        List.of(
                                new Post(
                                        "alice",
                                        "Welcome! Two servers share this room, and each signs what its own users say."),
                                new Post(
                                        "alice",
                                        "Your browser checks every signature itself, and every response from the server.")));
        south.chat()
                .say(
                        "lobby",
                        List.of(
                                new Post(
                                        "bob",
                                        "A new message is highlighted for a second or so, until the server’s TPM has vouched for it."),
                                new Post(
                                        "carol",
                                        "If you answer before then, your reply waits. Say something, or try to break it from the panel.")));
    }

    @Override
    public synchronized void close() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }
}
