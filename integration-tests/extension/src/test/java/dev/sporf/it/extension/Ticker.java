package dev.sporf.it.extension;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;

/** Starts each response with one event, and leaves the latest to the test. It knows nothing of Sporf. */
final class Ticker extends HttpServlet {
    /** That of the latest request. */
    volatile String cookie;

    private volatile AsyncContext latest;
    private volatile EndPoint connection;

    @Override
    protected synchronized void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/event-stream");
        response.addHeader("Set-Cookie", "ticker=" + request.getServerPort() + "; Path=/ticker");
        cookie = request.getHeader("Cookie");
        connection = ServletContextRequest.getServletContextRequest(request)
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
        latest = request.startAsync();
        latest.setTimeout(0);
        send("one");
    }

    synchronized void send(String data) throws IOException {
        latest.getResponse().getOutputStream().write(("data: " + data + "\n\n").getBytes(UTF_8));
        latest.getResponse().flushBuffer();
    }

    void end() {
        latest.complete();
    }

    void cut() {
        connection.close();
    }
}
