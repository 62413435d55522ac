package dev.sporf.servlet;

import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a page verify the responses that the application allows its origin to read. The application alone decides
 * which those are: it judges a preflight without seeing Sporf's header names, and they are added if it agrees.
 */
final class Cors {
    static final String REQUEST_HEADERS = "Access-Control-Request-Headers";
    static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
    static final String ALLOW_HEADERS = "Access-Control-Allow-Headers";
    static final String OUR_REQUEST_HEADERS = HeaderNames.NONCE + ", " + HeaderNames.HAVE;

    private static final String EXPOSE_HEADERS = "Access-Control-Expose-Headers";
    private static final List<String> PROOF_HEADERS = List.of(
            HeaderNames.PROOF,
            HeaderNames.ATTEST_URL,
            HeaderNames.SIGNATURE_INPUT,
            HeaderNames.SIGNATURE,
            "Unencoded-Digest",
            "Content-Digest");

    /** The same on every response, since that of a 304 replaces the cached one. */
    private static final String EXPOSED = String.join(
            ", ",
            Stream.concat(PROOF_HEADERS.stream(), Exchange.COVERED.stream()).toList());

    private Cors() {}

    static boolean isPreflight(HttpServletRequest request) {
        return request.getMethod().equals("OPTIONS") && request.getHeader("Access-Control-Request-Method") != null;
    }

    /** Adds Sporf's headers to the lists of a response that allows some origin. */
    static void extend(boolean preflight, HttpServletResponse response) {
        if (!response.containsHeader(ALLOW_ORIGIN)) {
            return;
        }
        if (preflight) {
            append(response, ALLOW_HEADERS, OUR_REQUEST_HEADERS);
        } else {
            append(response, EXPOSE_HEADERS, EXPOSED);
        }
    }

    private static void append(HttpServletResponse response, String name, String ours) {
        List<String> lines = new ArrayList<>(response.getHeaders(name));
        if (lines.stream().noneMatch(line -> line.endsWith(ours))) {
            lines.add(ours);
            response.setHeader(name, String.join(", ", lines));
        }
    }

    /** A list of header names without Sporf's, or null if no other is left. */
    static @Nullable String withoutOurs(String names) {
        List<String> all = List.of(names.split(",", -1));
        List<String> others = all.stream().filter(name -> !isOurs(name.strip())).toList();
        return others.isEmpty() ? null : String.join(",", others).strip();
    }

    static List<String> withoutOurs(Collection<String> lines) {
        return lines.stream()
                .flatMap(line -> Stream.ofNullable(withoutOurs(line)))
                .toList();
    }

    private static boolean isOurs(String name) {
        return name.equalsIgnoreCase(HeaderNames.NONCE) || name.equalsIgnoreCase(HeaderNames.HAVE);
    }
}
