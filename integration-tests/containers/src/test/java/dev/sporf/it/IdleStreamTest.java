package dev.sporf.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.AsyncContext;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream holds while nothing is written, beside the same container with no filter. */
class IdleStreamTest extends Sites {
    /** Far more than the container has threads. */
    private static final int STREAMS = 200;

    /** The smallest buffer that a container or the JDK would keep. */
    private static final int BUFFER_BYTES = 8192;

    private static final String ASKS = "Sporf-Request: v=2, stream=:"
            + Base64.getEncoder().encodeToString(Call.bytes(32)) + ":\r\nSporf-Nonce: " + "n".repeat(22) + "\r\n";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIdleStreamHoldsNoBufferAndNoThread(boolean asks) throws Exception {
        String lines = asks ? ASKS : "";
        long bare = bytesPerStream(stopLater(TestSite.bare(scratch)), lines, false);
        long filtered = bytesPerStream(start(Map.of()), lines, asks);
        System.out.println("IDLE " + asks + " " + bare + " " + filtered);
        assertThat(filtered - bare).isLessThan(BUFFER_BYTES);
    }

    private static long bytesPerStream(TestSite site, String lines, boolean isFramed) throws Exception {
        URI url = site.serve("idle", c -> {
            AsyncContext context = c.request().startAsync();
            context.setTimeout(0);
            c.response().setContentType(Streams.EVENTS);
            c.print("data: " + "x".repeat(BUFFER_BYTES) + "\n\n");
            c.response().flushBuffer();
        });
        List<Socket> sockets = new ArrayList<>();
        try {
            open(url, lines, isFramed, 20, sockets);
            long before = Heap.used();
            open(url, lines, isFramed, STREAMS, sockets);
            return (Heap.used() - before) / STREAMS;
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void open(URI url, String lines, boolean isFramed, int count, List<Socket> sockets)
            throws Exception {
        for (int i = 0; i < count; i++) {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort());
            sockets.add(socket);
            socket.getOutputStream()
                    .write(("GET " + url.getPath() + " HTTP/1.1\r\nHost: localhost\r\n" + lines + "\r\n").getBytes(US_ASCII));
            InputStream input = socket.getInputStream();
            assertThat(new String(input.readNBytes(BUFFER_BYTES), US_ASCII).contains("Sporf-Stream"))
                    .isEqualTo(isFramed);
        }
    }
}
