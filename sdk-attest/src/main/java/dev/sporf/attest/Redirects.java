package dev.sporf.attest;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Printable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.util.Locale;
import java.util.Set;

/** Turns a redirect into the next request, as RFC 9110 section 15.4 says. */
final class Redirects {
    static final int MAX_HOPS = 10;

    private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);
    private static final Set<String> CREDENTIALS = Set.of("authorization", "cookie", "proxy-authorization");

    private Redirects() {}

    static boolean isRedirect(int status, HttpHeaders headers) {
        return STATUSES.contains(status) && headers.firstValue("Location").isPresent();
    }

    static HttpRequest next(HttpRequest request, int status, HttpHeaders headers) throws IOException {
        // The proof covers the lines joined, so a line that a proxy has split must not be followed in part.
        String location = String.join(", ", headers.allValues("Location"));
        WebOrigin from = WebOrigin.of(request.uri());
        URI target;
        WebOrigin to;
        try {
            target = resolve(request.uri(), location);
            to = WebOrigin.of(target);
        } catch (IllegalArgumentException | FormatException e) {
            throw new IOException("the redirect is not to a web URL: " + Printable.of(location));
        }
        if (from.scheme().equals("https") && to.scheme().equals("http")) {
            throw new IOException("the redirect leads from https to " + to);
        }
        String method = request.method();
        boolean becomesGet = status == 303 ? !method.equals("HEAD") : status < 303 && method.equals("POST");
        HttpRequest.Builder next = HttpRequest.newBuilder(request, (name, value) -> {
            String field = name.toLowerCase(Locale.ROOT);
            return !(becomesGet && field.startsWith("content-")) && (to.equals(from) || !CREDENTIALS.contains(field));
        });
        return (becomesGet ? next.GET() : next).uri(target).build();
    }

    /** {@link URI#resolve} follows RFC 2396, which drops the last segment before a bare query. */
    private static URI resolve(URI base, String reference) {
        String path = base.getRawPath().isEmpty() ? "/" : base.getRawPath();
        URI full = URI.create(base.getScheme() + "://" + base.getRawAuthority() + path);
        return reference.startsWith("?") ? URI.create(full + reference) : full.resolve(reference);
    }
}
