package dev.sporf.attest;

import dev.sporf.attest.internal.live.HttpCall;
import dev.sporf.attest.internal.live.LiveVerifier;
import dev.sporf.attest.internal.live.Network;
import dev.sporf.attest.internal.live.PolicyFetcher;
import dev.sporf.attest.internal.live.PolicySource;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.codec.FormatException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Verifies responses that any HTTP client has fetched. With the JDK's client, {@link SporfClient} is simpler.
 *
 * <pre>{@code
 * PreparedRequest request = verifier.prepare("GET", url);
 * // Send it with request.headers(), following no redirect. Then:
 * ResponseProof proof = request.verify(status, headers, body);
 * }</pre>
 *
 * <p>Thread-safe. Keep one: it caches logs and appraisals, within bounds. Its threads are daemons that end when idle,
 * so it needs no closing.
 */
public final class ResponseVerifier {
    static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private final LiveVerifier live;
    private final boolean reportOnly;

    private ResponseVerifier(LiveVerifier live, boolean reportOnly) {
        this.live = live;
        this.reportOnly = reportOnly;
    }

    /** Starts a verifier with a fixed policy. */
    public static Builder builder(Policy policy) {
        return new Builder(network -> (now, inDoubt) -> policy.file());
    }

    /** Starts a verifier that fetches and refreshes its policy. */
    public static Builder builder(FetchedPolicy policy) {
        return new Builder(network -> new PolicyFetcher(policy.pin(), network));
    }

    /**
     * Begins one exchange. It waits if the policy must be fetched. A 206 is rejected: see {@link #prepareRange}.
     *
     * @param url exactly as it will be sent, with the same percent-encoding
     * @throws RejectedException if no answer could verify: the policy is bad, or does not list the origin
     */
    public PreparedRequest prepare(String method, URI url) throws RejectedException {
        return prepare(method, url, false);
    }

    /**
     * As {@link #prepare(String, URI)}, for a request that has a {@code Range} field, so a 206 is accepted. No proof
     * covers that field: compare the response's {@code Content-Range}, which is covered, with the range that you sent.
     */
    public PreparedRequest prepareRange(String method, URI url) throws RejectedException {
        return prepare(method, url, true);
    }

    PreparedRequest prepare(String method, URI url, boolean hasRange) throws RejectedException {
        requireWebUrl(url);
        PreparedRequest request =
                new PreparedRequest(live, live.prepare(method, url, false).withRange(hasRange), reportOnly, false);
        request.admit();
        return request;
    }

    static void requireWebUrl(URI url) {
        try {
            WebOrigin.of(url);
        } catch (FormatException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    static Duration requirePositive(Duration duration, String what) {
        if (duration.isNegative() || duration.isZero() || duration.toDays() > 365) {
            throw new IllegalArgumentException(what + " must be positive, and at most a year");
        }
        return duration;
    }

    /** Not thread-safe. */
    public static final class Builder {
        private final Function<Network, PolicySource> policies;
        private @Nullable Transport transport;
        private Duration timeout = DEFAULT_TIMEOUT;
        private Clock clock = Clock.systemUTC();
        private boolean reportOnly;

        private Builder(Function<Network, PolicySource> policies) {
            this.policies = policies;
        }

        /** Fetches proofs with the caller's own HTTP client, in place of a new one of the JDK's. */
        public Builder transport(Transport transport) {
            this.transport = transport;
            return this;
        }

        /** The deadline of each request for a proof, a log, a certificate or the policy. By default, 60 s. */
        public Builder timeout(Duration timeout) {
            this.timeout = requirePositive(timeout, "the timeout");
            return this;
        }

        /** Replaces the system's clock. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Gives a {@link Level#FAILED} verdict wherever a {@link RejectedException} would be thrown. This is for a
         * gradual rollout: it protects nobody.
         */
        public Builder reportOnly() {
            this.reportOnly = true;
            return this;
        }

        /** Makes no request. */
        public ResponseVerifier build() {
            Network network = new Network(
                    transport == null ? HttpCall.transport(HttpClient.newHttpClient()) : transport, timeout);
            return new ResponseVerifier(new LiveVerifier(policies.apply(network), network, clock), reportOnly);
        }
    }
}
