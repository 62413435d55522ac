package dev.sporf.attest.internal.verify;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One blocking request to an endpoint: a GET, or a POST if there is a body. See the public {@code Transport}. */
@FunctionalInterface
public interface Fetcher {
    Reply fetch(URI url, byte @Nullable [] body, int maxBytes, Duration timeout)
            throws IOException, InterruptedException;

    /** The body has no content coding. */
    record Reply(int status, byte[] body) {}
}
