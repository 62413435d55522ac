package dev.sporf.prover.internal.time;

import dev.sporf.internal.threads.Daemons;
import dev.sporf.prover.internal.node.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/**
 * Requests to one time server. It uses {@link HttpURLConnection} because Java 17's HttpClient cannot be closed, and its
 * thread would outlive an undeployed application. That class has a timeout only for each read, so the exchange runs on a
 * thread of its own, which the caller leaves behind at the deadline. Thread-safe.
 */
final class TimeServerClient {
    private static final int CONNECT_MILLIS = 1000;
    private static final Duration DEADLINE = Duration.ofSeconds(4);
    private static final Duration HANG_UP_PAUSE = Duration.ofMillis(200);

    /** A connection cannot be closed in the middle of a chunk's header, so some that are left behind may linger. */
    private static final int MAX_EXCHANGES = 32;

    private final URI endpoint;
    private final Duration patience;
    private final Semaphore exchanges = new Semaphore(MAX_EXCHANGES);

    TimeServerClient(URI endpoint) {
        this(endpoint, DEADLINE);
    }

    TimeServerClient(URI endpoint, Duration patience) {
        this.endpoint = endpoint;
        this.patience = patience;
    }

    URI endpoint() {
        return endpoint;
    }

    /** The body of a 200; empty for a 404. */
    Optional<byte[]> get(String path, int maxBytes) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        HttpURLConnection connection =
                (HttpURLConnection) endpoint.resolve(path).toURL().openConnection();
        FutureTask<Optional<byte[]>> answer = new FutureTask<>(() -> {
            if (!exchanges.tryAcquire()) {
                throw new IOException("it has not finished " + MAX_EXCHANGES + " earlier answers");
            }
            try {
                return exchange(connection, maxBytes, deadline);
            } finally {
                exchanges.release();
            }
        });
        Thread worker = Daemons.create("time-request", answer);
        worker.start();
        try {
            worker.join(patience.toMillis());
            if (answer.isDone()) {
                return answer.get();
            }
            hangUp(connection, worker);
            throw tooSlow();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        } catch (InterruptedException e) {
            hangUp(connection, worker);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /** Disconnecting may block, and does nothing while the connection is still being made. */
    private static void hangUp(HttpURLConnection connection, Thread worker) {
        Thread closer = Daemons.create("time-hang-up", () -> {
            while (worker.isAlive()) {
                try {
                    connection.disconnect();
                } catch (RuntimeException ignored) {
                    // The worker was disconnecting too, and the class is not thread-safe.
                }
                Threads.join(worker, HANG_UP_PAUSE);
            }
        });
        closer.start();
        Threads.join(closer, HANG_UP_PAUSE);
    }

    private IOException tooSlow() {
        return new IOException("it took more than " + patience.toMillis() + " ms");
    }

    private Optional<byte[]> exchange(HttpURLConnection connection, int maxBytes, long deadline) throws IOException {
        try {
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setReadTimeout((int) patience.toMillis());
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Connection", "close");
            int status = connection.getResponseCode();
            if (status == HttpURLConnection.HTTP_NOT_FOUND) {
                return Optional.empty();
            }
            if (status != HttpURLConnection.HTTP_OK) {
                throw new IOException("it answered " + status);
            }
            try (InputStream body = connection.getInputStream()) {
                return Optional.of(read(body, maxBytes, deadline));
            }
        } finally {
            connection.disconnect();
        }
    }

    private byte[] read(InputStream body, int maxBytes, long deadline) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int n = body.read(buffer); n >= 0; n = body.read(buffer)) {
            all.write(buffer, 0, n);
            if (all.size() > maxBytes) {
                throw new IOException("its answer is longer than " + maxBytes + " bytes");
            }
            if (System.nanoTime() - deadline >= 0) {
                throw tooSlow();
            }
        }
        return all.toByteArray();
    }
}
