package dev.sporf.prover.internal.http;

import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.prover.RequestHead;
import dev.sporf.prover.ResponseHead;
import dev.sporf.prover.internal.node.EndpointReply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a page verify the responses that the application allows its origin to read. The application alone decides
 * which those are: it judges a preflight without seeing Sporf's header names, and they are added if it agrees.
 */
public final class Cors {
    private static final String REQUEST_HEADERS = "Access-Control-Request-Headers";
    static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
    private static final String ALLOW_HEADERS = "Access-Control-Allow-Headers";
    private static final String OUR_REQUEST_HEADERS = HeaderNames.NONCE + ", " + HeaderNames.HAVE;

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

    /** The endpoints let any page call them. */
    static final EndpointReply ENDPOINT_PREFLIGHT = new EndpointReply(
            204,
            Map.of("Access-Control-Allow-Methods", "GET, POST", ALLOW_HEADERS, "*", "Access-Control-Max-Age", "86400"),
            new byte[0]);

    private Cors() {}

    public static boolean isPreflight(RequestHead request) {
        return request.method().equals("OPTIONS") && request.header("Access-Control-Request-Method") != null;
    }

    /** Adds Sporf's headers to the lists of a response that allows some origin. */
    public static void extend(boolean preflight, ResponseHead response) {
        if (response.lines(ALLOW_ORIGIN).isEmpty()) {
            return;
        }
        if (preflight) {
            append(response, ALLOW_HEADERS, OUR_REQUEST_HEADERS);
        } else {
            append(response, EXPOSE_HEADERS, EXPOSED);
        }
    }

    private static void append(ResponseHead response, String name, String ours) {
        List<String> lines = new ArrayList<>(response.lines(name));
        if (lines.stream().noneMatch(line -> line.endsWith(ours))) {
            lines.add(ours);
            response.set(name, String.join(", ", lines));
        }
    }

    /** A list of header names without Sporf's, or null if no other is left. */
    public static @Nullable String withoutOurs(String names) {
        List<String> all = List.of(names.split(",", -1));
        List<String> others = all.stream().filter(name -> !isOurs(name.strip())).toList();
        return others.isEmpty() ? null : String.join(",", others).strip();
    }

    /** The request's headers that the application is to see with other lines, by name in any case. */
    public static Map<String, List<String>> replacements(RequestHead request) {
        List<String> lines = request.lines(REQUEST_HEADERS);
        if (lines.isEmpty()) {
            return Map.of();
        }
        Map<String, List<String>> replaced = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        replaced.put(
                REQUEST_HEADERS,
                lines.stream()
                        .flatMap(line -> Stream.ofNullable(withoutOurs(line)))
                        .toList());
        return Collections.unmodifiableMap(replaced);
    }

    private static boolean isOurs(String name) {
        return name.equalsIgnoreCase(HeaderNames.NONCE) || name.equalsIgnoreCase(HeaderNames.HAVE);
    }
}
