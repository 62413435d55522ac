package dev.sporf.prover;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request's line and headers as they arrived, before anything decoded or rewrote them.
 *
 * @param scheme {@code http} or {@code https}, as this server sees it; the {@code origin} setting allows for a proxy
 * @param authority the host and any port that the request names; the scheme's default port is dropped
 * @param path the whole path, not decoded
 * @param query not decoded, and without its "?"; null if there is none
 * @param headers gives the lines of a header in order, whatever the case of its name, and null or none if it is absent.
 *     It is called only during a call that is given this head, and on that call's thread.
 */
public record RequestHead(
        String method,
        String scheme,
        String authority,
        String path,
        @Nullable String query,
        Function<String, @Nullable List<String>> headers) {
    public RequestHead {
        String defaultPort = scheme.equals("https") ? ":443" : ":80";
        if (authority.endsWith(defaultPort)) {
            authority = authority.substring(0, authority.length() - defaultPort.length());
        }
    }

    /** The lines of a header; none if it is absent. */
    public List<String> lines(String name) {
        return Objects.requireNonNullElse(headers.apply(name), List.of());
    }

    /** The first line of a header; null if it is absent. */
    public @Nullable String header(String name) {
        List<String> lines = lines(name);
        return lines.isEmpty() ? null : lines.get(0);
    }
}
