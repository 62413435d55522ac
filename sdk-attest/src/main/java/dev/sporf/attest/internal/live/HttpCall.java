package dev.sporf.attest.internal.live;

import dev.sporf.attest.Transport;
import dev.sporf.attest.internal.memory.Spool;
import dev.sporf.attest.internal.memory.TooLargeException;
import dev.sporf.internal.codec.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** One request through the JDK's client, whose body is read under a deadline and a size limit, and decoded. */
public final class HttpCall implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;
    /** For a body of unknown length, which is usually short. */
    private static final int FIRST_BUFFER_BYTES = 4 << 10;

    private static final Duration MAX_PAUSE = Duration.ofSeconds(2);
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

    /** {@code timeout} is for the whole exchange, or, if {@code perPause}, for the headers and each later wait. */
    public record Limits(Duration timeout, boolean perPause, long maxBytes) {}

    /** Gives a request the cookies that a gateway in front of the endpoints may ask for. */
    @FunctionalInterface
    public interface Cookies {
        HttpRequest addTo(HttpRequest request) throws IOException;
    }

    private final HttpResponse<?> response;
    private final TimedBody body;
    private final long maxBytes;
    private boolean wasDecoded;
    private boolean isDetached;

    private HttpCall(HttpResponse<?> response, TimedBody body, long maxBytes) {
        this.body = body;
        this.response = response;
        this.maxBytes = maxBytes;
    }

    /** Returns when the headers have arrived. */
    public static HttpCall send(HttpClient client, HttpRequest.Builder request, Limits limits)
            throws IOException, InterruptedException {
        long start = System.nanoTime();
        long nanos = limits.timeout().toNanos();
        LongSupplier wait = () -> limits.perPause() ? nanos : nanos - (System.nanoTime() - start);
        // The JDK would call a body subscriber that is not its own on yet another thread.
        var response = client.send(request.timeout(limits.timeout()).build(), BodyHandlers.ofPublisher());
        TimedBody body = new TimedBody(wait, maxCoded(limits.maxBytes()), limits.maxBytes());
        response.body().subscribe(body);
        return new HttpCall(response, body, limits.maxBytes());
    }

    /** Data that does not compress grows a little under gzip. */
    private static long maxCoded(long maxBytes) {
        return Math.max(maxBytes, maxBytes + maxBytes / 100 + 1024);
    }

    /**
     * Without TLS, the JDK asks for HTTP/2 by an upgrade, and Tomcat refuses such a request if its body is over 4 KB. So
     * Sporf's own choice for a body is then HTTP/1.1.
     */
    public static Optional<HttpClient.Version> versionForBody(URI url) {
        return "http".equalsIgnoreCase(url.getScheme()) ? Optional.of(HttpClient.Version.HTTP_1_1) : Optional.empty();
    }

    /** The client must follow no redirects. */
    public static Transport transport(HttpClient client) {
        return transport(client, request -> request);
    }

    public static Transport transport(HttpClient client, Cookies cookies) {
        return (url, body, maxBytes, timeout) -> {
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            cookies.addTo(HttpRequest.newBuilder(url).build()), (name, value) -> true)
                    .header("Accept-Encoding", "gzip");
            if (body != null) {
                request.header("Content-Type", "text/plain").POST(BodyPublishers.ofByteArray(body));
                versionForBody(url).ifPresent(request::version);
            }
            try (HttpCall call = send(client, request, new Limits(timeout, false, maxBytes));
                    Spool answer = new Spool()) {
                if (call.status() == 200) {
                    call.copyBody(answer.restart());
                } else if (Retries.isPassing(call.status())) {
                    // A reply has no headers, so the pause that the server asks for is taken here.
                    Thread.sleep(Math.min(call.retryAfterMillis(), timeout.toMillis() / 4));
                }
                return new Transport.Reply(call.status(), answer.toBytes());
            }
        };
    }

    public int status() {
        return response.statusCode();
    }

    public boolean wasDecoded() {
        return wasDecoded;
    }

    /** Once the body has been decoded, without the fields that describe its coded form. */
    public HttpHeaders headers() {
        return !wasDecoded
                ? response.headers()
                : HttpHeaders.of(
                        response.headers().map(),
                        (name, value) -> !(name.equalsIgnoreCase("Content-Encoding")
                                || name.equalsIgnoreCase("Content-Length")));
    }

    /** Writes the body without its content coding. A 206 is no exception, since no proof covers the coding. */
    public void copyBody(OutputStream out) throws IOException {
        boolean hasBody = !response.request().method().equals("HEAD") && status() != 304;
        if (hasBody && number("Content-Length") > (isCoded() ? maxCoded(maxBytes) : maxBytes)) {
            throw new TooLargeException(maxBytes);
        }
        wasDecoded = isCoded() && !body.isAtEnd();
        requireKnownCoding();
        try (InputStream in = wasDecoded ? new ShallowGzip(body) : body) {
            long declared = wasDecoded ? 0 : number("Content-Length");
            byte[] buffer = new byte[(int) (declared == 0 ? FIRST_BUFFER_BYTES : Math.min(declared, BUFFER_BYTES))];
            long total = 0;
            // Whole buffers, since each write may be one to a file.
            for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                total += count;
                if (total > maxBytes) {
                    throw new TooLargeException(maxBytes);
                }
                out.write(buffer, 0, count);
                if (declared == 0 && total == FIRST_BUFFER_BYTES) {
                    buffer = new byte[BUFFER_BYTES];
                }
            }
            if (!body.isAtEnd()) {
                throw new IOException("the body has bytes after its gzip data");
            }
        }
    }

    /** Hands the body over to be read as it arrives. Closing this call then leaves it open. */
    public FrameInput detachBody(boolean isFramed, LiveVerifier verifier) throws IOException {
        wasDecoded = isCoded();
        requireKnownCoding();
        isDetached = true;
        return new FrameInput(body, wasDecoded, isFramed, verifier.clock()::uncorrected);
    }

    /** Abandons what is left of the body. */
    @Override
    public void close() {
        if (!isDetached) {
            body.close();
        }
    }

    private long retryAfterMillis() {
        return 1000 * Math.min(number("Retry-After"), MAX_PAUSE.toSeconds());
    }

    /** Zero unless the field is one. */
    private long number(String field) {
        return response.headers()
                .firstValue(field)
                .filter(NUMBER.asMatchPredicate())
                .map(Long::parseLong)
                .orElse(0L);
    }

    private String coding() {
        return String.join(",", response.headers().allValues("Content-Encoding"))
                .toLowerCase(Locale.ROOT);
    }

    private boolean isCoded() {
        return !List.of("", "identity").contains(coding());
    }

    private void requireKnownCoding() throws IOException {
        if (wasDecoded && !List.of("gzip", "x-gzip").contains(coding())) {
            throw new IOException(
                    "the body has the content coding " + Printable.of(coding()) + ", and only gzip is read");
        }
    }

    /** The JDK's stream calls its own {@code read} for each empty member, and a run of them would exhaust the stack. */
    private static final class ShallowGzip extends GZIPInputStream {
        private static final int MAX_EMPTY_MEMBERS = 100;

        private int depth;

        ShallowGzip(InputStream in) throws IOException {
            super(in, FIRST_BUFFER_BYTES);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            // One level more is for the end of the member before them.
            if (depth > MAX_EMPTY_MEMBERS + 1) {
                throw new IOException("the body has more than " + MAX_EMPTY_MEMBERS + " empty gzip members in a row");
            }
            depth++;
            try {
                return super.read(buffer, offset, length);
            } finally {
                depth--;
            }
        }
    }
}
