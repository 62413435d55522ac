package dev.sporf.attest.internal.time;

import dev.sporf.attest.internal.wire.FormatException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/**
 * Requests to one time server. It uses {@link HttpURLConnection} because Java 17's HttpClient cannot be closed, and its
 * thread would outlive an undeployed application.
 */
record TimeServerClient(URI endpoint) {
    private static final int CONNECT_MILLIS = 1000;
    private static final Duration DEADLINE = Duration.ofSeconds(4);

    /** The body of a 200; empty for a 404. */
    Optional<byte[]> get(String path, int maxBytes) throws IOException {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        HttpURLConnection connection =
                (HttpURLConnection) endpoint.resolve(path).toURL().openConnection();
        try {
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setReadTimeout((int) DEADLINE.toMillis());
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

    private static byte[] read(InputStream body, int maxBytes, long deadline) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int n = body.read(buffer); n >= 0; n = body.read(buffer)) {
            all.write(buffer, 0, n);
            if (all.size() > maxBytes) {
                throw new FormatException("its answer is longer than " + maxBytes + " bytes");
            }
            if (System.nanoTime() - deadline >= 0) {
                throw new IOException("it took more than " + DEADLINE.toSeconds() + " s");
            }
        }
        return all.toByteArray();
    }
}
