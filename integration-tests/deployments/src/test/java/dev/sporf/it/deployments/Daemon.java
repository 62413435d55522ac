package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A server program on loopback. It stays in the foreground as one process, so closing this ends all of it. */
public record Daemon(Process process) implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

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
