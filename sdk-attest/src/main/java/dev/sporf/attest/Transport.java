package dev.sporf.attest;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link ResponseVerifier} fetches proofs, logs, certificates and policies. It is trusted for nothing, and is
 * called from several of the verifier's threads at once.
 */
@FunctionalInterface
public interface Transport {
    /**
     * Sends a GET, or a POST of {@code text/plain} if there is a body. It must follow no redirect, and should accept
     * gzip, in which a log is several times smaller.
     *
     * @param maxBytes the verifier refuses a longer answer, so read at most one byte more, counted after decompression
     * @param timeout after which the verifier stops waiting, and interrupts the thread
     */
    Reply send(URI url, byte @Nullable [] body, int maxBytes, Duration timeout)
            throws IOException, InterruptedException;

    /** A status, and the body without its content coding. The array is not copied. */
    record Reply(int status, byte[] body) {}
}
