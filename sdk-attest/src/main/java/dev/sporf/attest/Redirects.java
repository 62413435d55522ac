package dev.sporf.attest;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Printable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a redirect into the next request, as RFC 9110 section 15.4 says. */
final class Redirects {
    static final int MAX_HOPS = 10;

    private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);
    private static final Set<String> CREDENTIALS = Set.of("authorization", "cookie", "proxy-authorization");
    /** RFC 3986's split of a reference: a scheme and an authority, a path, a query and a fragment. */
    private static final Pattern PARTS =
            Pattern.compile("(?s)((?:[A-Za-z][A-Za-z0-9+.-]*:)?(?://[^/?#]*)?)([^?#]*)(\\?[^#]*)?(?:#(.*))?");

    private static final Pattern ILLEGAL_IN_PATH = illegalBut("");
    private static final Pattern ILLEGAL_IN_QUERY = illegalBut("\\[\\]");

    private Redirects() {}

    static boolean isRedirect(int status, ResponseProof proof) {
        return STATUSES.contains(status)
                && proof.headers().firstValue("Location").isPresent();
    }

    static HttpRequest next(HttpRequest request, int status, HttpHeaders headers) throws IOException {
        String location = headers.firstValue("Location").orElseThrow();
        if (!headers.allValues("Location").stream().allMatch(location::equals)) {
            throw new IOException("the redirect has more than one Location");
        }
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

    /** As a browser does it. {@link URI} follows RFC 2396, and refuses what a browser escapes. */
    private static URI resolve(URI base, String reference) {
        int end = reference.split("[?#]", 2)[0].length();
        Matcher parts = PARTS.matcher(reference.substring(0, end).replace('\\', '/') + reference.substring(end));
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a reference");
        }
        String start = parts.group(1);
        String path = escape(parts.group(2), ILLEGAL_IN_PATH);
        String query = parts.group(3) == null ? "" : escape(parts.group(3), ILLEGAL_IN_QUERY);
        if (start.isEmpty()) {
            String from = base.getRawPath().isEmpty() ? "/" : base.getRawPath();
            start = "//" + base.getRawAuthority();
            if (path.isEmpty()) {
                path = from;
                query = query.isEmpty() && base.getRawQuery() != null ? "?" + base.getRawQuery() : query;
            } else if (!path.startsWith("/")) {
                path = from.substring(0, from.lastIndexOf('/') + 1) + path;
            }
        }
        return URI.create((start.startsWith("//") ? base.getScheme() + ":" : "")
                + start
                + withoutDotSegments(path)
                + query
                + (parts.group(4) == null ? "" : "#" + escape(parts.group(4), ILLEGAL_IN_QUERY)));
    }

    /** {@link URI#normalize} would join empty segments, and keep those that climb above the root. */
    private static String withoutDotSegments(String path) {
        List<String> kept = new ArrayList<>();
        boolean isDots = false;
        for (String segment : path.split("/", -1)) {
            isDots = segment.equals(".") || segment.equals("..");
            if (!isDots) {
                kept.add(segment);
            } else if (segment.equals("..") && kept.size() > 1) {
                kept.remove(kept.size() - 1);
            }
        }
        return String.join("/", kept) + (isDots ? "/" : "");
    }

    private static Pattern illegalBut(String allowed) {
        return Pattern.compile("%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9._~!$&'()*+,;=:@/?%" + allowed + "-]");
    }

    /** A header's characters are bytes. */
    private static String escape(String text, Pattern illegal) {
        return illegal.matcher(text)
                .replaceAll(match -> "%%%02X".formatted((int) match.group().charAt(0)));
    }
}
