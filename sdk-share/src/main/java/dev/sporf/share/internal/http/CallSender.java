package dev.sporf.share.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.share.internal.wire.Failure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Arrays;

/** Posts calls to servers that may be hostile: every answer is bounded in time and length. Thread-safe. */
public record CallSender(HttpClient http, Duration timeout) {
    static final String CONTENT_TYPE = "application/octet-stream";

    private static final int MAX_REASON_BYTES = 300;

    /** Returns a client that follows no redirect. */
    public static HttpClient newClient() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    /** Returns an answer of at most {@code maxBytes}. */
    public byte[] post(URI url, byte[] call, int maxBytes) throws IOException {
        byte[] buffer = new byte[maxBytes];
        return Arrays.copyOf(buffer, post(url, call, buffer, maxBytes));
    }

    /**
     * Puts an answer of at most {@code maxBytes} in the buffer, and returns its length.
     *
     * @throws Failure for whatever the server or the network does wrong
     */
    int post(URI url, byte[] call, byte[] buffer, int maxBytes) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(url)
                .timeout(timeout)
                .header("Content-Type", CONTENT_TYPE)
                .POST(HttpRequest.BodyPublishers.ofByteArray(call))
                .build();
        byte[] reason = new byte[MAX_REASON_BYTES];
        BoundedBody success = new BoundedBody(buffer, maxBytes);
        BoundedBody refusal = new BoundedBody(reason, reason.length);
        HttpResponse<BoundedBody> response;
        try {
            response = http.send(request, head -> head.statusCode() == 200 ? success : refusal);
            response.body().await(timeout);
        } catch (InterruptedException e) {
            throw ShareThreads.interrupted();
        } catch (HttpTimeoutException e) {
            throw Failure.Code.UNAVAILABLE.because(url.getAuthority() + " stalled", e);
        } catch (ConnectException e) {
            throw Failure.Code.UNAVAILABLE.because("cannot connect to " + url.getAuthority(), e);
        } catch (IOException | IllegalArgumentException e) { // The latter is for a header that does not parse.
            throw Failure.Code.DISCONNECTED.because(
                    url.getAuthority() + " broke off: " + printable(String.valueOf(e.getMessage())), e);
        } finally {
            success.abandon();
            refusal.abandon();
        }
        if (response.statusCode() != 200) {
            boolean plain =
                    response.headers().firstValue("Content-Type").orElse("").startsWith("text/plain");
            String detail = plain ? ": " + printable(new String(reason, 0, refusal.length(), UTF_8)) : "";
            throw Failure.Code.ofStatus(response.statusCode())
                    .because(url.getAuthority() + " answered " + response.statusCode() + detail);
        }
        if (success.overflowed()) {
            throw Failure.Code.MALFORMED.because(url.getAuthority() + " sent more than " + maxBytes + " bytes");
        }
        return success.length();
    }

    /** A stranger's words go into logs and terminals. */
    private static String printable(String text) {
        String line = text.strip().replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
        return line.substring(0, Math.min(line.length(), MAX_REASON_BYTES));
    }
}
