package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.HeaderNames;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a client asked. It keeps the epochs that it names, so they are still held when the answer comes.
 *
 * @param url in ASCII, as it is sent
 * @param hasRange whether the client sent {@code Range}, and so accepts a 206
 */
public record SentRequest(
        String method, URI url, WebOrigin origin, @Nullable String nonce, List<Epoch> have, boolean hasRange) {
    public static SentRequest of(String method, URI url, @Nullable String nonce, List<Epoch> have) {
        return new SentRequest(method, URI.create(url.toASCIIString()), WebOrigin.of(url), nonce, have, false);
    }

    public SentRequest withRange(boolean isSent) {
        return new SentRequest(method, url, origin, nonce, have, isSent);
    }

    /** The header fields to send. */
    public Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        if (nonce != null) {
            headers.put(HeaderNames.NONCE, nonce);
        }
        if (!have.isEmpty()) {
            headers.put(
                    HeaderNames.HAVE,
                    have.stream().map(epoch -> epoch.id().toString()).collect(Collectors.joining(",")));
        }
        return headers;
    }
}
