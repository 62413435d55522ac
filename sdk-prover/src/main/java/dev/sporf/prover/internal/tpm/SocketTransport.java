package dev.sporf.prover.internal.tpm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** swtpm's data port, which takes commands with no framing of its own. */
final class SocketTransport implements TpmTransport {
    private final TpmAddress.Swtpm address;
    private final Socket socket = new Socket();

    SocketTransport(TpmAddress.Swtpm address) {
        this.address = address;
    }

    @Override
    public byte[] exchange(byte[] command, Deadline deadline) throws IOException {
        if (!socket.isConnected()) {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(address.host(), address.port()), deadline.remainingMillis());
        }
        socket.getOutputStream().write(command); // Far smaller than a socket's buffer, so it cannot block.
        return TpmTransport.readResponse((buffer, offset, length) -> {
            socket.setSoTimeout(deadline.remainingMillis());
            return socket.getInputStream().read(buffer, offset, length);
        });
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Nothing is lost: every command was answered or has been given up.
        }
    }
}
