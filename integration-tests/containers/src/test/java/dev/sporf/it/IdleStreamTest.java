package dev.sporf.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream holds between its events. */
class IdleStreamTest extends Streams {
    /** Far more than the container has threads. */
    private static final int STREAMS = 200;

    /** The smallest buffer that a container or the JDK would keep. */
    private static final int BUFFER_BYTES = 8192;

    private static final String ASKS = "Sporf-Request: v=2, stream=:"
            + Base64.getEncoder().encodeToString(Call.bytes(32)) + ":\r\nSporf-Nonce: " + "n".repeat(22) + "\r\n";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIdleStreamHoldsNoBufferAndNoThread(boolean asks) throws Exception {
        BlockingQueue<ServletResponse> started = new LinkedBlockingQueue<>();
        URI url = site.serve("idle", c -> {
            AsyncContext context = c.request().startAsync();
            context.setTimeout(0);
            c.response().setContentType(EVENTS);
            c.response().getWriter().flush();
            started.add(context.getResponse());
        });
        String request = "GET " + url.getPath() + " HTTP/1.1\r\nHost: localhost\r\n" + (asks ? ASKS : "") + "\r\n";
        List<Socket> sockets = new ArrayList<>();
        List<ServletResponse> responses = new ArrayList<>();
        try {
            for (int i = 0; i < STREAMS; i++) {
                sockets.add(new Socket(InetAddress.getLoopbackAddress(), url.getPort()));
                sockets.get(i).getOutputStream().write(request.getBytes(US_ASCII));
                responses.add(started.take());
            }
            long before = Heap.used();
            for (int i = 0; i < STREAMS; i++) {
                assertThat(passEvent(responses.get(i), sockets.get(i)).contains("Sporf-Stream"))
                        .isEqualTo(asks);
            }
            long each = (Heap.used() - before) / STREAMS;
            assertThat(each).isLessThan(BUFFER_BYTES / 2);
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static String passEvent(ServletResponse response, Socket client) throws IOException {
        response.getWriter().print("data: " + "x".repeat(BUFFER_BYTES) + "\n\n");
        response.flushBuffer();
        return new String(client.getInputStream().readNBytes(BUFFER_BYTES), US_ASCII);
    }
}
