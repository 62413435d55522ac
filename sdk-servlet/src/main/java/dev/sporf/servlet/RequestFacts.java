package dev.sporf.servlet;

import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a proof needs of a request.
 *
 * @param path as the client sent it
 * @param containerPath as the container received it
 */
record RequestFacts(
        String method,
        PublicAddress.Site site,
        String path,
        String containerPath,
        @Nullable String query,
        @Nullable String nonce,
        @Nullable String have,
        boolean isPreflight) {
    static RequestFacts of(HttpServletRequest request, PublicAddress address) {
        String path = request.getRequestURI();
        return new RequestFacts(
                request.getMethod(),
                address.site(request),
                address.path(path),
                path,
                request.getQueryString(),
                request.getHeader(HeaderNames.NONCE),
                request.getHeader(HeaderNames.HAVE),
                Cors.isPreflight(request));
    }

    Exchange exchange(int status, Map<String, String> fields) {
        return new Exchange(method, site.scheme(), site.authority(), path, query, status, fields);
    }
}
