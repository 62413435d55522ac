package dev.sporf.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP/1.1 relay on loopback that edits the messages to and from one URL as text, one exchange a connection. */
final class Relay implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?i)\r\ncontent-length: (\\d+)");
    private static final Pattern OF_THIS_HOP = Pattern.compile("(?i)\r\n(connection|upgrade|http2-settings):[^\r]*");

    volatile UnaryOperator<String> request = UnaryOperator.identity();
    volatile UnaryOperator<String> response = UnaryOperator.identity();

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Relay() throws IOException {}

    String origin() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    /** Starts relaying to this URL's server, and gives the URL as the relay's clients see it. */
    URI inFrontOf(URI target) {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    threads.execute(() -> relay(client, target));
                }
            } catch (IOException ignored) {
                // The relay has been closed.
                threads.shutdown();
            }
        });
        return URI.create(origin() + target.getRawPath());
    }

    private void relay(Socket client, URI target) {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target.getPort())) {
            String asked = read(client.getInputStream());
            boolean isEdited = asked.contains(" " + target.getRawPath() + " HTTP/1.1\r\n");
            server.getOutputStream().write((isEdited ? request.apply(asked) : asked).getBytes(ISO_8859_1));
            String answer = new String(server.getInputStream().readAllBytes(), ISO_8859_1);
            client.getOutputStream().write((isEdited ? response.apply(answer) : answer).getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("the request ended in its head");
            }
            head.append((char) next);
        }
        Matcher length = LENGTH.matcher(head);
        byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
        return OF_THIS_HOP.matcher(head).replaceAll("").replaceFirst("\r\n", "\r\nConnection: close\r\n")
                + new String(body, ISO_8859_1);
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
