package dev.sporf.prover.internal.server;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The proof of a response that leaves before its end is known. Of the calls that end it, only the first counts. */
public interface OpenProof {
    Map<String, String> headers();

    /**
     * The whole body has been written, and has this SHA-256. Returns false if the headers vouch for other bytes, as
     * when a static file changed on the way: the caller must then abort the response.
     *
     * @param received the value of {@code Sporf-Received} that the proof covers, which the headers may have left open
     */
    boolean finish(byte[] sha256, @Nullable String received);

    /** The response broke off, and will have no proof. */
    void abandon();
}
