package dev.sporf.attest.testing;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A swtpm process on loopback, with its state in a folder. Starting it again is a reboot of the same TPM. */
public final class Swtpm implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Path folder;
    private final int port;
    private Process process;

    /** Starts the TPM whose state is in the folder, or a new one. */
    public Swtpm(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.port = Ports.free();
        start();
    }

    /** Makes a TPM in the folder, with an EK certificate from the maker whose CA is, or will be, in {@code maker}. */
    public static Path manufacture(Path folder, Path maker) throws IOException {
        Path localCa = Programs.require("swtpm_localca");
        Files.createDirectories(folder);
        Files.createDirectories(maker);
        Files.writeString(maker.resolve("ca.options"), "");
        Files.writeString(maker.resolve("ca.conf"), """
                statedir = .
                signingkey = signkey.pem
                issuercert = issuercert.pem
                certserial = certserial
                """);
        Files.writeString(maker.resolve("setup.conf"), """
                create_certs_tool = %s
                create_certs_tool_config = ca.conf
                create_certs_tool_options = ca.options
                """.formatted(localCa));
        Programs.run(maker, "swtpm_setup", "--tpm2", "--tpmstate", folder, "--config", "setup.conf", "--create-ek-cert")
                .succeeded();
        return folder;
    }

    public static Path root(Path maker) {
        return maker.resolve("swtpm-localca-rootca-cert.pem");
    }

    public static Path intermediate(Path maker) {
        return maker.resolve("issuercert.pem");
    }

    public int port() {
        return port;
    }

    /** The value of the {@code tpm} setting. */
    public String address() {
        return "swtpm://127.0.0.1:" + port;
    }

    public void start() throws IOException {
        process = Programs.command(
                        folder,
                        "swtpm",
                        "socket",
                        "--tpm2",
                        "--tpmstate=dir=.",
                        "--server=type=tcp,bindaddr=127.0.0.1,port=" + port,
                        "--ctrl=type=tcp,bindaddr=127.0.0.1,port=" + (port + 1),
                        "--flags=not-need-init,startup-clear")
                .redirectOutput(folder.resolve("output").toFile())
                .start();
        while (process.isAlive()) {
            try {
                new Socket(LOOPBACK, port).close();
                return;
            } catch (ConnectException e) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            }
        }
        throw new IOException("swtpm did not start: " + Files.readString(folder.resolve("output")));
    }

    /** A power cut, and then a boot. */
    public void reboot() throws IOException {
        close();
        start();
    }

    /** Runs one of tpm2-tools or of IBM's utilities against this TPM, in its folder, and returns what it printed. */
    public String tool(Object... command) throws IOException {
        return attempt(command).succeeded();
    }

    public Programs.Outcome attempt(Object... command) throws IOException {
        Map<String, String> environment = Map.of(
                "TPM2TOOLS_TCTI", "swtpm:host=127.0.0.1,port=" + port,
                "TPM_INTERFACE_TYPE", "socsim",
                "TPM_SERVER_TYPE", "raw",
                "TPM_SERVER_NAME", "127.0.0.1",
                "TPM_COMMAND_PORT", String.valueOf(port),
                "TPM_ENCRYPT_SESSIONS", "0",
                "TPM_DATA_DIR", ".");
        return Programs.run(folder, environment, command);
    }

    /** A file in the folder in which tools run. */
    public Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
