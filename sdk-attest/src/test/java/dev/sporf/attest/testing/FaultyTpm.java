package dev.sporf.attest.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** Stands in front of a {@link Swtpm}, and misbehaves on the commands that a test picks. */
public final class FaultyTpm implements AutoCloseable {
    public static final int CREATE_PRIMARY = 0x131;
    public static final int QUOTE = 0x158;
    public static final int PCR_READ = 0x17E;
    public static final int PCR_EXTEND = 0x182;

    public enum Fault {
        NONE,
        HANG,
        RETRY,
        NONSENSE,
        /** The connection ends before the TPM has seen the command. */
        DROP_COMMAND,
        /** The connection ends after the TPM has carried it out. */
        DROP_RESPONSE
    }

    private static final byte[] RETRY = HexFormat.of().parseHex("80010000000a00000922");

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Integer> commands = new CopyOnWriteArrayList<>();
    private final int target;
    private volatile IntFunction<Fault> faults = command -> Fault.NONE;

    public FaultyTpm(Swtpm target) throws IOException {
        this.target = target.port();
        Thread thread = new Thread(this::serve, "faulty-tpm");
        thread.setDaemon(true);
        thread.start();
    }

    public String address() {
        return "swtpm://127.0.0.1:" + server.getLocalPort();
    }

    /** The function is given each command's code. */
    public void inject(IntFunction<Fault> faults) {
        this.faults = faults;
    }

    public void heal() {
        inject(command -> Fault.NONE);
    }

    /** The codes of the commands since the last call. */
    public List<Integer> drainCommands() {
        List<Integer> seen = List.copyOf(commands);
        commands.clear();
        return seen;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private void serve() {
        while (!server.isClosed()) {
            try (Socket client = server.accept();
                    Socket tpm = new Socket(InetAddress.getLoopbackAddress(), target)) {
                relay(client, tpm);
            } catch (IOException ignored) {
                // One side has hung up.
            }
        }
    }

    private void relay(Socket client, Socket tpm) throws IOException {
        while (true) {
            byte[] command = frame(client.getInputStream());
            int code = ByteBuffer.wrap(command).getInt(6);
            commands.add(code);
            Fault fault = faults.apply(code);
            switch (fault) {
                case HANG -> {}
                case RETRY -> client.getOutputStream().write(RETRY);
                case NONSENSE -> client.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n".getBytes(US_ASCII));
                case DROP_COMMAND -> {
                    return;
                }
                case NONE, DROP_RESPONSE -> {
                    tpm.getOutputStream().write(command);
                    byte[] response = frame(tpm.getInputStream());
                    if (fault == Fault.DROP_RESPONSE) {
                        return;
                    }
                    client.getOutputStream().write(response);
                }
            }
        }
    }

    private static byte[] frame(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        short tag = in.readShort();
        int length = in.readInt();
        return ByteBuffer.allocate(length)
                .putShort(tag)
                .putInt(length)
                .put(in.readNBytes(length - 6))
                .array();
    }
}
