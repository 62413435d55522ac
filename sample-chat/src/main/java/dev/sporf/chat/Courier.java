package dev.sporf.chat;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** Carries stored envelopes to one peer, in order, and tries again until the peer has stored them. Thread-safe. */
final class Courier implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Courier.class.getName());
    private static final int RETRY_MILLIS = 500;

    private final Member peer;
    private final Store store;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Semaphore work = new Semaphore(0);
    private final Thread thread;

    private Courier(Member peer, Store store) {
        this.peer = peer;
        this.store = store;
        thread = new Thread(this::run, "courier-" + peer.name());
    }

    static Courier start(Member peer, Store store) {
        Courier courier = new Courier(peer, store);
        courier.thread.start();
        return courier;
    }

    void wake() {
        work.release();
    }

    private void run() {
        boolean failing = false;
        try {
            while (true) {
                try {
                    deliverOrWait();
                    failing = false;
                } catch (IOException | SQLException e) {
                    LOG.log(failing ? Level.DEBUG : Level.INFO, "Keeping messages for {0}: {1}", peer.name(), e);
                    failing = true;
                    Thread.sleep(RETRY_MILLIS);
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private void deliverOrWait() throws IOException, SQLException, InterruptedException {
        work.drainPermits();
        List<Store.Parcel> parcels = store.outgoing(peer, ChatApi.MAX_ENVELOPES);
        if (parcels.isEmpty()) {
            work.acquire();
            return;
        }
        List<byte[]> envelopes = parcels.stream().map(Store.Parcel::envelope).toList();
        HttpRequest request = HttpRequest.newBuilder(peer.url().resolve("/api/federation"))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(30))
                .POST(HttpRequest.BodyPublishers.ofByteArray(
                        JsonServlet.JSON.writeValueAsBytes(Map.of("envelopes", envelopes))))
                .build();
        int status = http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
        if (status != 200) {
            throw new IOException("it answered " + status);
        }
        store.delivered(peer, parcels.get(parcels.size() - 1));
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
