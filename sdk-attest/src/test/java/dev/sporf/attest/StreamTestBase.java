package dev.sporf.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.sporf.attest.testing.Scenario;
import dev.sporf.attest.testing.TestStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;

/** A site whose /events is a stream that the test writes by hand. */
abstract class StreamTestBase extends ClientTestBase {
    Consumer<Scenario> setUp = scenario -> {};
    private final BlockingQueue<Feed> feeds = new LinkedBlockingQueue<>();

    /** The server's end of one stream. Frames wait until they are flushed, so that their proof can be there first. */
    final class Feed {
        final TestStream server;
        final ByteArrayOutputStream pending = new ByteArrayOutputStream();
        OutputStream wire;
        private final CompletableFuture<Boolean> isOver = new CompletableFuture<>();

        Feed(HttpExchange exchange) throws IOException {
            server = new TestStream(site.prove(exchange, setUp.andThen(TestStream::answer)));
            wire = exchange.getResponseBody();
        }

        Feed add(String... chunks) {
            for (String chunk : chunks) {
                pending.writeBytes(server.frame(chunk, false).toBytes());
            }
            return this;
        }

        Feed quote() {
            site.quote(server);
            return this;
        }

        Feed flush() throws IOException {
            pending.writeTo(wire);
            pending.reset();
            wire.flush();
            return this;
        }

        Feed send(String... chunks) throws IOException {
            return add(chunks).quote().flush();
        }

        void end(String chunk) throws IOException {
            pending.writeBytes(server.frame(chunk, true).toBytes());
            quote().flush().hangUp();
        }

        void hangUp() throws IOException {
            wire.close();
            isOver.complete(true);
        }
    }

    @BeforeEach
    void serveEvents() {
        site.handlers.put("/events", exchange -> {
            Feed feed = new Feed(exchange);
            if (exchange.getRequestURI().getPath().endsWith(".gz")) {
                exchange.getResponseHeaders().set("Content-Encoding", "gzip");
            }
            exchange.sendResponseHeaders(200, 0);
            feed.wire.flush();
            feeds.add(feed);
            try {
                feed.isOver.get();
            } catch (Exception e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    VerifiedStream open(Level level) throws Exception {
        return client().build().stream(site.get("/events"), level);
    }

    /** That of the oldest request whose feed has not been taken. */
    Feed feed() throws InterruptedException {
        return feeds.take();
    }

    static String read(VerifiedStream stream, int length) throws IOException {
        return new String(stream.body().readNBytes(length), UTF_8);
    }
}
