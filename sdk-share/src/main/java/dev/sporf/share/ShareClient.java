package dev.sporf.share;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.http.CallSender;
import dev.sporf.share.internal.peer.ClientSettings;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Downloads the objects of one origin, from providers that need not be trusted.
 *
 * <pre>{@code
 * ShareClient client = ShareClient.builder(VerifyingKey.fromPem(originPub)).build();
 * client.download(URI.create("https://example.org/share/app.iso"), Path.of("app.iso")).run();
 * }</pre>
 *
 * <p>A file that it delivers is, to the byte, what the origin's key signed for that URL's path during
 * the download. Immutable and thread-safe.
 */
public final class ShareClient {
    /** The path is part of a call, and of an offer. */
    private static final int MAX_PATH_CHARS = 4096;

    final ClientSettings settings;

    private ShareClient(ClientSettings settings) {
        this.settings = settings;
    }

    /** Starts to configure a client that trusts this origin's key, and nobody else. */
    public static Builder builder(VerifyingKey origin) {
        return new Builder(Objects.requireNonNull(origin, "origin"));
    }

    /**
     * Prepares a download, which {@link Download#run} carries out.
     *
     * @throws IllegalArgumentException unless the URL is http or https, with no user, query or fragment
     */
    public Download download(URI url, Path file) {
        return new Download(settings, checked(url), Objects.requireNonNull(file, "file"));
    }

    static URI checked(URI url) {
        boolean http = "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme());
        if (!http || url.getHost() == null || url.getPort() > 0xffff) {
            throw new IllegalArgumentException("not an http or https URL: " + url);
        }
        if (url.getUserInfo() != null || url.getQuery() != null || url.getFragment() != null) {
            throw new IllegalArgumentException("an object's URL has no user, query or fragment");
        }
        if (Objects.toString(url.getPath(), "").length() > MAX_PATH_CHARS) {
            throw new IllegalArgumentException("a URL's path has at most " + MAX_PATH_CHARS + " characters");
        }
        return url;
    }

    /** Configures a {@link ShareClient}. A bad value is refused at once. Not thread-safe. */
    public static final class Builder {
        private final VerifyingKey origin;
        private @Nullable SigningKey identity;
        private @Nullable HttpClient http;
        private Duration timeout = Duration.ofSeconds(10);

        private Builder(VerifyingKey origin) {
            this.origin = origin;
        }

        /** Sets the key by which the origin knows this client. Every mode but {@link Mode#I} needs one. */
        public Builder identity(SigningKey key) {
            identity = Objects.requireNonNull(key, "key");
            return this;
        }

        /**
         * Sets how long a server may take to start an answer, and then to send each further 64 KiB, before
         * it counts as stalled. The default is 10 seconds, and the most is an hour.
         */
        public Builder timeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
                throw new IllegalArgumentException("the timeout must be between a millisecond and an hour");
            }
            this.timeout = timeout;
            return this;
        }

        /**
         * Sets the HTTP client, for a proxy or for other TLS roots. It must not follow redirects, or hold
         * credentials: a provider could send it anywhere, or ask for them.
         */
        public Builder httpClient(HttpClient http) {
            if (http.followRedirects() != HttpClient.Redirect.NEVER
                    || http.authenticator().isPresent()
                    || http.cookieHandler().isPresent()) {
                throw new IllegalArgumentException(
                        "the HTTP client must not follow redirects, or have an authenticator or cookies");
            }
            this.http = http;
            return this;
        }

        /** Returns the client. */
        public ShareClient build() {
            var transport = new CallSender(Objects.requireNonNullElseGet(http, CallSender::newClient), timeout);
            return new ShareClient(new ClientSettings(origin, identity, transport));
        }
    }
}
