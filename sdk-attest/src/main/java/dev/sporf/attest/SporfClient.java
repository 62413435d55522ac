package dev.sporf.attest;

import dev.sporf.attest.Hop.Sink;
import dev.sporf.attest.VerifiedResponse.Head;
import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.live.BodyTap;
import dev.sporf.attest.internal.live.HttpCall;
import dev.sporf.attest.internal.live.HttpCall.Limits;
import dev.sporf.attest.internal.memory.Hold;
import dev.sporf.attest.internal.memory.Spool;
import dev.sporf.internal.files.Draft;
import dev.sporf.internal.files.OutputFile;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP client that delivers a response only once it has verified.
 *
 * <pre>{@code
 * SporfClient client = SporfClient.builder(Policy.read(Path.of("policy.json"))).build();
 * VerifiedResponse<byte[]> response = client.send(HttpRequest.newBuilder(url).build());
 * show(response.body());                          // SIGNED, at once
 * response.attested().thenRun(this::markAttested); // one quote later
 * }</pre>
 *
 * <p>It verifies each redirect before it follows it, decodes gzip, and repeats a GET once if a cache has answered with
 * an old proof. No request goes to an origin that the policy does not list. Thread-safe. Keep one: it caches logs and
 * appraisals. It needs no closing.
 *
 * <p>The proof covers the request's fields and body, and a response shows only the header lines that it covers. A
 * request that was changed on the way is a rejection, but a server may have acted on a changed body by then.
 */
public final class SporfClient {
    private final CookieJar jar;
    private final boolean choosesVersion;
    private final ResponseVerifier verifier;
    private final Duration timeout;
    private final int maxBodyBytes;
    private final boolean followRedirects;

    private SporfClient(Builder builder) {
        this.jar = CookieJar.takenFrom(builder.http == null ? HttpClient.newHttpClient() : builder.http);
        this.choosesVersion = builder.http == null;
        this.verifier = builder.verifier
                .transport(HttpCall.transport(jar.http(), jar::addTo))
                .timeout(builder.timeout)
                .build();
        this.timeout = builder.timeout;
        this.maxBodyBytes = builder.maxBodyBytes;
        this.followRedirects = builder.followRedirects;
    }

    /** Starts a client with a fixed policy. */
    public static Builder builder(Policy policy) {
        return new Builder(ResponseVerifier.builder(policy));
    }

    /** Starts a client that fetches and refreshes its policy. */
    public static Builder builder(FetchedPolicy policy) {
        return new Builder(ResponseVerifier.builder(policy));
    }

    /** Sends the request, and returns once the response is at least {@link Level#SIGNED}. */
    public VerifiedResponse<byte[]> send(HttpRequest request) throws IOException, InterruptedException {
        return send(request, Level.SIGNED);
    }

    /**
     * Sends the request, and returns once the response has reached the level. One that has only a follow-up proof, such
     * as a streamed response or a static file, is withheld until it is {@link Level#ATTESTED}.
     *
     * @throws RejectedException unless the response verifies or the client is report-only; the server may have acted on
     *     the request all the same
     */
    public VerifiedResponse<byte[]> send(HttpRequest request, Level level) throws IOException, InterruptedException {
        Limits limits = new Limits(timeoutOf(request), false, Math.min(maxBodyBytes, Hold.LIMIT));
        try (Spool spool = new Spool()) {
            Head head = follow(request, level, limits, status -> spool.restart(), false);
            byte[] body = spool.toBytes();
            return new VerifiedResponse<>(head, body, () -> body);
        }
    }

    /**
     * Sends the request, and returns once the status and the headers have reached the level. The body follows chunk by
     * chunk, each once it has reached the level too. The timeout is for the headers: a stream may be silent for any time.
     * A response that the server does not stream is verified whole, as by {@link #send(HttpRequest, Level)}.
     *
     * @throws RejectedException unless the head verifies or the client is report-only
     */
    public VerifiedStream stream(HttpRequest request, Level level) throws IOException, InterruptedException {
        return stream(request, level, new Limits(timeoutOf(request), false, maxBodyBytes));
    }

    /**
     * As {@link #stream(HttpRequest, Level)}, for a response of any kind, status and size. One that the server does not
     * stream waits for its verdict in a temporary file if it is large, so memory is bounded. The timeout applies to each
     * pause in such a body.
     *
     * @param maxBytes a longer body is refused, counted after decompression, unless the server streams it
     */
    public VerifiedStream stream(HttpRequest request, Level level, long maxBytes)
            throws IOException, InterruptedException {
        return stream(request, level, new Limits(timeoutOf(request), true, maxBytes));
    }

    private VerifiedStream stream(HttpRequest request, Level level, Limits limits)
            throws IOException, InterruptedException {
        Spool spool = Spool.paced();
        try {
            Head head = follow(request, level, limits, status -> spool.restart(), true);
            return new VerifiedStream(new StreamBody(head, spool, verifier.isReportOnly()), maxBodyBytes);
        } catch (IOException | InterruptedException | RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    private Duration timeoutOf(HttpRequest request) {
        return request.timeout().orElse(timeout);
    }

    /**
     * As {@link #send(HttpRequest, Level)}, but to a file, in constant memory. The file is replaced in one step once the
     * response has verified, and keeps its mode and owner. The timeout applies to each pause, not to the whole download.
     *
     * @param maxBytes a longer body is refused, counted after decompression
     * @throws IOException also if the status is not 2xx, so that an error page never passes for the file, unless it
     *     is a verified 304 and the file exists, which then stays as it is.
     *     Even a client that only reports then throws its rejection, if it has one
     */
    public VerifiedResponse<Path> download(HttpRequest request, Level level, Path file, long maxBytes)
            throws IOException, InterruptedException {
        return download(request, level, file, maxBytes, status -> status / 100 == 2);
    }

    /** The same, for a caller who chooses the statuses whose body is saved. */
    public VerifiedResponse<Path> download(
            HttpRequest request, Level level, Path file, long maxBytes, IntPredicate savedStatuses)
            throws IOException, InterruptedException {
        if (maxBytes < 0) {
            throw new IllegalArgumentException("maxBytes must not be negative");
        }
        OutputFile output = OutputFile.of(file);
        try (Draft draft = new Draft(output)) {
            Limits limits = new Limits(timeoutOf(request), true, maxBytes);
            Head head = follow(request, level, limits, status -> draft.open(), false);
            if (!savedStatuses.test(head.status())) {
                if (head.status() == 304 && head.failure().isEmpty() && Files.exists(file)) {
                    return new VerifiedResponse<>(head, file, () -> new byte[0]);
                }
                Optional<RejectedException> reported = head.failure();
                throw reported.isPresent()
                        ? reported.get()
                        : new IOException("the status is " + head.status() + ", so " + file + " was not written");
            }
            draft.commit();
            return new VerifiedResponse<>(head, file, () -> {
                if (output.isStream()) {
                    throw new IOException(file + ": a body cannot be read back from a device or a pipe");
                }
                return WholeFiles.read(file, EvidenceFile.MAX_BODY_BYTES >> 20);
            });
        }
    }

    /**
     * Whether a server may have got the request of a call that failed so. If not, it is safe to send again: the policy
     * refused it, or no connection could be made. The JDK repeats a GET or a HEAD whose connection breaks, and
     * only the last attempt counts here.
     */
    public static boolean wasSent(IOException failure) {
        return Arrays.stream(failure.getSuppressed()).noneMatch(NotSent.class::isInstance);
    }

    private Head follow(HttpRequest first, Level level, Limits limits, Sink sink, boolean takesStream)
            throws IOException, InterruptedException {
        PreparedRequest.requireReachable(level);
        Hop hop = new Hop(verifier, jar, level, limits, sink, takesStream, new AtomicBoolean());
        try {
            return follow(first, hop);
        } catch (IOException e) {
            if (!hop.hasSent().get()) {
                e.addSuppressed(new NotSent());
            }
            throw e;
        }
    }

    private Head follow(HttpRequest first, Hop hop) throws IOException, InterruptedException {
        BodyTap upload = first.bodyPublisher()
                .filter(body -> body.contentLength() != 0)
                .map(body -> new BodyTap(body, hop.limits().timeout()))
                .orElse(null);
        HttpRequest request = upload != null && choosesVersion ? withVersionForBody(first) : first;
        ResponseProof earlier = null;
        for (int hops = 0; hops <= Redirects.MAX_HOPS; hops++) {
            Head head = hop.send(request, request.bodyPublisher().isPresent() ? upload : null)
                    .after(earlier);
            ResponseProof proof = head.proof().orThrow();
            if (!followRedirects || !Redirects.isRedirect(head.status(), proof)) {
                return head;
            }
            head.close();
            earlier = proof;
            request = Redirects.next(request, head.status(), proof.headers());
        }
        throw new IOException("more than " + Redirects.MAX_HOPS + " redirects");
    }

    private static HttpRequest withVersionForBody(HttpRequest request) {
        HttpRequest.Builder same = HttpRequest.newBuilder(request, (name, value) -> true);
        request.version().or(() -> HttpCall.versionForBody(request.uri())).ifPresent(same::version);
        return same.build();
    }

    /** Marks a failure, whose type callers rely on. */
    private static final class NotSent extends Exception {
        private static final long serialVersionUID = 1;

        NotSent() {
            super("the request was not sent", null, false, false);
        }
    }

    /** Not thread-safe. */
    public static final class Builder {
        private final ResponseVerifier.Builder verifier;
        private @Nullable HttpClient http;
        private Duration timeout = ResponseVerifier.DEFAULT_TIMEOUT;
        private int maxBodyBytes = 64 << 20;
        private boolean followRedirects = true;

        private Builder(ResponseVerifier.Builder verifier) {
            this.verifier = verifier;
        }

        /**
         * Sends requests and fetches proofs with this client, for its TLS settings, proxy or cookies. If it has a
         * cookie handler, a twin without one sends the requests, and the handler gets only cookies that have verified.
         * If it has an authenticator, {@code Authorization} is not covered.
         *
         * @throws IllegalArgumentException if it follows redirects, which would hide them from the verifier
         */
        public Builder httpClient(HttpClient http) {
            if (http.followRedirects() != HttpClient.Redirect.NEVER) {
                throw new IllegalArgumentException(
                        "the HttpClient must not follow redirects: each one is verified first");
            }
            this.http = http;
            return this;
        }

        /** The deadline of each request, body included, unless it has its own. By default, 60 s. */
        public Builder timeout(Duration timeout) {
            this.timeout = ResponseVerifier.requirePositive(timeout, "the timeout");
            return this;
        }

        /** The longest body, or event of a stream, that is held in memory, counted after decompression. By default, 64 MiB, or half the heap if that is less. */
        public Builder maxBodyBytes(int maxBodyBytes) {
            if (maxBodyBytes < 0) {
                throw new IllegalArgumentException("maxBodyBytes must not be negative");
            }
            this.maxBodyBytes = maxBodyBytes;
            return this;
        }

        /** With false, a redirect is delivered like any other response. By default, up to ten are followed. */
        public Builder followRedirects(boolean followRedirects) {
            this.followRedirects = followRedirects;
            return this;
        }

        /** Replaces the system's clock. */
        public Builder clock(Clock clock) {
            verifier.clock(clock);
            return this;
        }

        /**
         * Delivers a failing response too, with a {@link Level#FAILED} verdict. This is for a gradual rollout: it
         * protects nobody.
         */
        public Builder reportOnly() {
            verifier.reportOnly();
            return this;
        }

        /** See {@link ResponseVerifier.Builder#observer}. It hears of each redirect and each repeat too. */
        public Builder observer(Consumer<StepOutcome> observer) {
            verifier.observer(observer);
            return this;
        }

        /** Makes no request. */
        public SporfClient build() {
            return new SporfClient(this);
        }
    }
}
