package dev.sporf.share;

import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Op;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;

/** A real origin or provider in Jetty, on loopback. It records the calls, and can alter the answers. */
final class Site implements AutoCloseable {
    private static final int PIECE = 1 << 16;

    interface Meddler {
        byte[] answer(Call call, byte[] honest) throws Exception;
    }

    final List<Call> calls = new CopyOnWriteArrayList<>();
    final HttpServlet servlet;
    final int port;
    volatile Meddler meddler = (call, honest) -> honest;

    /** If not 0, the status of every answer, as from a proxy in front of the servlet. */
    volatile int proxyStatus;

    final AtomicInteger turnedAway = new AtomicInteger();
    final AtomicInteger throttled = new AtomicInteger();

    /** The pause after each 64 KiB of an answer. */
    volatile Duration pace = Duration.ZERO;

    private final Server server = new Server();

    Site(HttpServlet servlet, String mapping, int port) {
        this.servlet = servlet;
        // The container refuses no odd path, so that the origin has to.
        HttpConfiguration http = new HttpConfiguration();
        http.setUriCompliance(UriCompliance.UNSAFE);
        ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
        connector.setHost("127.0.0.1");
        connector.setPort(port);
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler();
        context.getServletHandler().setDecodeAmbiguousURIs(true);
        context.addServlet(new ServletHolder(new Tap()), mapping);
        server.setHandler(context);
        LifeCycle.start(server);
        this.port = connector.getLocalPort();
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    List<Call> calls(Op op) {
        return calls.stream().filter(call -> call.op() == op).toList();
    }

    /** Alters the answers to one operation. */
    void meddle(Op op, Meddler with) {
        meddler = (call, honest) -> call.op() == op ? with.answer(call, honest) : honest;
    }

    static byte[] flipped(byte[] bytes) {
        byte[] copy = bytes.clone();
        copy[copy.length / 2] ^= 1;
        return copy;
    }

    @Override
    public void close() {
        servlet.destroy();
        LifeCycle.stop(server);
    }

    private final class Tap extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            byte[] body = request.getInputStream().readAllBytes();
            int status = proxyStatus;
            if (status != 0) {
                response.setStatus(status);
                turnedAway.incrementAndGet();
                return;
            }
            Captured captured = new Captured(response);
            servlet.service(new Replayed(request, body), captured);
            byte[] answer = captured.bytes.toByteArray();
            if (response.getStatus() == 429) {
                throttled.incrementAndGet();
            } else if (response.getStatus() == 200) {
                Call call = Call.parse(body);
                calls.add(call);
                try {
                    answer = meddler.answer(call, answer);
                } catch (Exception e) {
                    response.setStatus(500);
                    answer = new byte[0];
                }
            }
            for (int at = 0; at < answer.length; at += PIECE) {
                response.getOutputStream().write(answer, at, Math.min(PIECE, answer.length - at));
                ShareThreads.pause(pace);
            }
        }
    }

    private static final class Replayed extends HttpServletRequestWrapper {
        private final ByteArrayInputStream body;

        Replayed(HttpServletRequest request, byte[] body) {
            super(request);
            this.body = new ByteArrayInputStream(body);
        }

        @Override
        @SuppressWarnings("InputStreamSlowMultibyteRead") // Calls are short.
        public ServletInputStream getInputStream() {
            return new ServletInputStream() {
                @Override
                public int read() {
                    return body.read();
                }

                @Override
                public boolean isFinished() {
                    return body.available() == 0;
                }

                @Override
                public boolean isReady() {
                    return true;
                }

                @Override
                public void setReadListener(ReadListener listener) {}
            };
        }
    }

    private static final class Captured extends HttpServletResponseWrapper {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Captured(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void setContentLength(int length) {}

        @Override
        public ServletOutputStream getOutputStream() {
            return new ServletOutputStream() {
                @Override
                public void write(int b) {
                    bytes.write(b);
                }

                @Override
                public boolean isReady() {
                    return true;
                }

                @Override
                public void setWriteListener(WriteListener listener) {}
            };
        }
    }
}
