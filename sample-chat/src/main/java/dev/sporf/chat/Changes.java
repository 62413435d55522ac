package dev.sporf.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Sends the list of rooms as server-sent events: at once, and after each change. Nothing here knows of proofs: the
 * filter adds them.
 *
 * <p>Thread-safe. One thread does all the writing, and never waits for a reader. A slow one gets only the latest list.
 */
final class Changes extends HttpServlet {
    /** An event with no news finds the readers who have left, and has the others check the server again. */
    private static final int REPEAT_SECONDS = 20;

    private static final System.Logger LOG = System.getLogger(Changes.class.getName());

    private final Store store;
    private final ScheduledExecutorService sender =
            new ScheduledThreadPoolExecutor(1, new ThreadPoolExecutor.DiscardPolicy());
    private final AtomicBoolean hasNews = new AtomicBoolean();
    private final Set<Reader> readers = new HashSet<>();

    Changes(Store store) {
        this.store = store;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the sender.
    public void init() {
        sender.scheduleWithFixedDelay(this::announce, REPEAT_SECONDS, REPEAT_SECONDS, SECONDS);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/event-stream");
        response.setHeader("Cache-Control", "no-store");
        if (request.getMethod().equals("HEAD")) {
            return;
        }
        AsyncContext stream = request.startAsync();
        stream.setTimeout(0);
        Reader reader = new Reader(stream, response.getOutputStream());
        reader.out.setWriteListener(reader);
        sender.execute(() -> {
            readers.add(reader);
            send(List.of(reader));
        });
    }

    /** Changes that come together share an event. */
    void announce() {
        if (hasNews.compareAndSet(false, true)) {
            sender.execute(() -> {
                hasNews.set(false);
                send(List.copyOf(readers));
            });
        }
    }

    private void send(Collection<Reader> audience) {
        if (audience.isEmpty() || sender.isShutdown()) {
            return;
        }
        try {
            byte[] event = ("data: " + JsonServlet.JSON.writeValueAsString(store.rooms()) + "\n\n").getBytes(UTF_8);
            audience.forEach(reader -> reader.offer(event));
        } catch (IOException | SQLException e) {
            LOG.log(Level.ERROR, "The rooms could not be listed", e);
            audience.forEach(Reader::end);
        }
    }

    void close() {
        sender.shutdown();
    }

    private final class Reader implements WriteListener {
        private final AsyncContext stream;
        private final ServletOutputStream out;
        private byte @Nullable [] unsent;
        private boolean needsFlush;

        Reader(AsyncContext stream, ServletOutputStream out) {
            this.stream = stream;
            this.out = out;
        }

        @Override
        public void onWritePossible() {
            sender.execute(this::write);
        }

        @Override
        public void onError(Throwable error) {
            sender.execute(this::end);
        }

        void offer(byte[] event) {
            unsent = event;
            write();
        }

        private void write() {
            try {
                if (unsent != null && out.isReady()) {
                    out.write(unsent);
                    unsent = null;
                    needsFlush = true;
                }
                if (needsFlush && out.isReady()) {
                    out.flush();
                    needsFlush = false;
                }
            } catch (IOException | IllegalStateException e) {
                end();
            }
        }

        void end() {
            readers.remove(this);
            unsent = null;
            needsFlush = false;
            try {
                stream.complete();
            } catch (IllegalStateException e) {
                LOG.log(Level.DEBUG, "The container had ended the stream already", e);
            }
        }
    }
}
