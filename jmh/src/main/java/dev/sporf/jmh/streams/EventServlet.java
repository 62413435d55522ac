package dev.sporf.jmh.streams;

import static java.nio.charset.StandardCharsets.US_ASCII;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.Connection;

/** Greets each request with one event, and keeps it open for more. An event's data is the time of its writing. */
final class EventServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    private record Subscriber(AsyncContext context, ServletOutputStream out, Connection connection) {
        synchronized void send() throws IOException {
            out.write(("event: update\ndata: " + System.nanoTime() + "\n\n").getBytes(US_ASCII));
            out.flush();
        }
    }

    private final transient Queue<Subscriber> subscribers = new ConcurrentLinkedQueue<>();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/event-stream");
        AsyncContext context = request.startAsync();
        context.setTimeout(0);
        Connection connection = ServletContextRequest.getServletContextRequest(request)
                .getConnectionMetaData()
                .getConnection();
        Subscriber subscriber = new Subscriber(context, response.getOutputStream(), connection);
        subscribers.add(subscriber);
        subscriber.send();
    }

    /** Sends that many events to each stream. Returns the bytes that this put on their connections. */
    long send(int events, int gapMillis) throws IOException, InterruptedException {
        long before = bytesSent();
        long start = System.nanoTime();
        for (long i = 1; i <= events; i++) {
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.MILLISECONDS.toNanos(i * gapMillis) - System.nanoTime());
            for (Subscriber subscriber : subscribers) {
                subscriber.send();
            }
        }
        return bytesSent() - before;
    }

    /** Ends every stream, and returns their number. */
    int end() {
        int count = subscribers.size();
        subscribers.forEach(subscriber -> subscriber.context.complete());
        subscribers.clear();
        return count;
    }

    private long bytesSent() {
        return subscribers.stream()
                .mapToLong(subscriber -> subscriber.connection.getBytesOut())
                .sum();
    }
}
