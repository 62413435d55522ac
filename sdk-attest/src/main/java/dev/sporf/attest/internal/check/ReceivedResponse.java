package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A response's status and the fields that a verifier reads.
 *
 * @param fields by lower-case name, each with its lines trimmed and joined
 */
public record ReceivedResponse(SentRequest request, int status, Map<String, String> fields) {
    private static final Set<String> READ = Stream.concat(
                    Exchange.COVERED.stream(),
                    Stream.of(
                            Exchange.UNENCODED_DIGEST,
                            Exchange.CONTENT_DIGEST,
                            HeaderNames.PROOF,
                            HeaderNames.ATTEST_URL,
                            HeaderNames.SIGNATURE_INPUT,
                            HeaderNames.SIGNATURE))
            .map(ReceivedResponse::lowerCase)
            .collect(Collectors.toUnmodifiableSet());

    public static ReceivedResponse of(SentRequest request, int status, Map<String, List<String>> headers) {
        Map<String, String> fields = new TreeMap<>();
        headers.forEach((name, lines) -> {
            // HttpURLConnection lists the status line under null.
            if (name != null && READ.contains(lowerCase(name))) {
                lines.forEach(line -> fields.merge(lowerCase(name), trim(line), (a, b) -> a + ", " + b));
            }
        });
        return new ReceivedResponse(request, status, Collections.unmodifiableMap(fields));
    }

    @Nullable
    String field(String name) {
        return fields.get(lowerCase(name));
    }

    public Exchange exchange() {
        return new Exchange(
                request.method(),
                request.origin().scheme(),
                request.origin().authority(),
                request.url().getRawPath(),
                request.url().getRawQuery(),
                status,
                fields);
    }

    /** Only spaces and tabs: {@link String#trim} would hide control characters from the signature. */
    private static String trim(String line) {
        int start = 0;
        int end = line.length();
        while (start < end && " \t".indexOf(line.charAt(start)) >= 0) {
            start++;
        }
        while (start < end && " \t".indexOf(line.charAt(end - 1)) >= 0) {
            end--;
        }
        return line.substring(start, end);
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
