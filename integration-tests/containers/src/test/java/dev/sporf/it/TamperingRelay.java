package dev.sporf.it;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Passes bytes to a site and back, in any version of HTTP, and changes the last letter of each mark on the way there. */
final class TamperingRelay implements AutoCloseable {
    private static final byte[] MARK = UploadCases.MARK.getBytes(US_ASCII);

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final int sitePort;

    TamperingRelay(int sitePort) throws IOException {
        this.sitePort = sitePort;
        spawn(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), sitePort);
                sockets.addAll(List.of(client, server));
                spawn(() -> copy(client, server, true));
                spawn(() -> copy(server, client, false));
            }
        });
    }

    URI to(URI url) {
        return URI.create(url.toString().replace(":" + sitePort, ":" + listener.getLocalPort()));
    }

    private static void copy(Socket from, Socket to, boolean tamper) throws IOException {
        to.setTcpNoDelay(true);
        InputStream input = from.getInputStream();
        byte[] piece = new byte[65_536];
        int matched = 0;
        for (int count; (count = input.read(piece)) >= 0; ) {
            for (int i = 0; tamper && i < count; i++) {
                matched = piece[i] == MARK[matched] ? matched + 1 : 0;
                if (matched == MARK.length) {
                    piece[i] = 'F';
                    matched = 0;
                }
            }
            to.getOutputStream().write(piece, 0, count);
        }
        to.shutdownOutput();
    }

    private static void spawn(Call.Action work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception closed) {
                // A test that needed the connection fails by itself.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
