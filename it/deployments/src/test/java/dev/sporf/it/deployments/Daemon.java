package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A server program on loopback. It stays in the foreground as one process, so closing this ends all of it. */
public record Daemon(Process process) implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000));

    /** Returns once the program listens on the port. */
    public static Daemon start(Path folder, int port, Object... command) throws IOException {
        Path output = folder.resolve("output");
        Daemon daemon = new Daemon(Programs.command(folder, command)
                .redirectOutput(output.toFile())
                .start());
        try {
            Deployments.eventually().until(() -> !daemon.process.isAlive() || listens(port));
            assertThat(daemon.process.isAlive()).as(Files.readString(output)).isTrue();
            return daemon;
        } catch (RuntimeException e) {
            daemon.close();
            throw e;
        }
    }

    /** Below the ports that the system hands out, so that no other socket takes it before the program binds it. */
    public static int freePort() throws IOException {
        while (true) {
            int port = 20_000 + Math.floorMod(NEXT_PORT.getAndIncrement(), 10_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // The next may be free.
            }
        }
    }

    /** Asks politely first, so that Squid removes its shared memory. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        process.destroyForcibly().onExit().join();
    }

    private static boolean listens(int port) throws IOException {
        try {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        } catch (ConnectException e) {
            return false;
        }
    }
}
