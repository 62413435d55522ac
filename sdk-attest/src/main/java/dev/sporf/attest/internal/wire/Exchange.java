package dev.sporf.attest.internal.wire;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The facts of a request and its response that a proof covers.
 *
 * @param scheme put in lower case
 * @param authority put in lower case, without the scheme's default port. An IPv6 address is as {@code WebOrigin} spells it
 * @param path as the client sent it, not decoded
 * @param query likewise, without its "?"
 * @param request the value of {@code Sporf-Request}; null if there was none, or the response is public
 * @param received the value of {@code Sporf-Received}, or {@link #LATE}; null if the body is not covered
 * @param digest the value of {@code Sporf-Digest}, or for a stream of {@code Sporf-Stream}; null for HEAD, and until it is known
 * @param fields the value of {@code Sporf-Fields}
 */
public record Exchange(
        String method,
        String scheme,
        String authority,
        String path,
        @Nullable String query,
        @Nullable String request,
        @Nullable String received,
        int status,
        @Nullable String digest,
        String fields) {
    /** Stands for a {@code Sporf-Received} that is covered and not known yet. */
    public static final String LATE = "";

    public Exchange {
        scheme = scheme.toLowerCase(Locale.ROOT);
        authority = authority.toLowerCase(Locale.ROOT);
        String defaultPort = scheme.equals("https") ? ":443" : ":80";
        if (authority.endsWith(defaultPort)) {
            authority = authority.substring(0, authority.length() - defaultPort.length());
        }
        path = path.isEmpty() ? "/" : path;
    }

    public String origin() {
        return scheme + "://" + authority;
    }

    public boolean isHead() {
        return method.equals("HEAD");
    }

    /** This exchange with a body of that SHA-256; unchanged for HEAD. */
    public Exchange withDigest(byte[] sha256) {
        return isHead()
                ? this
                : new Exchange(
                        method, scheme, authority, path, query, request, received, status, digestValue(sha256), fields);
    }

    /** This exchange as the head of a stream, with that value of {@code Sporf-Stream}. */
    public Exchange withStream(String value) {
        return new Exchange(method, scheme, authority, path, query, request, received, status, value, fields);
    }

    public boolean isStream() {
        return digest != null && digest.startsWith("key=");
    }

    public Exchange withReceived(@Nullable String value) {
        return new Exchange(method, scheme, authority, path, query, request, value, status, digest, fields);
    }

    public Exchange withFields(String value) {
        return new Exchange(method, scheme, authority, path, query, request, received, status, digest, value);
    }

    /** What a static file's proof covers of this exchange. */
    public Exchange asFile() {
        return new Exchange(method, scheme, authority, path, null, null, null, status, digest, fields);
    }

    public static String digestValue(byte[] sha256) {
        return "sha-256=:" + Base64.getEncoder().encodeToString(sha256) + ":";
    }

    /** The leaf that this response has if it is a static file with a body of that SHA-256. */
    public byte[] fileLeaf(byte[] sha256) {
        return Leaves.file(origin(), path, fields, sha256);
    }

    /** {@code Sporf-Proof}'s {@code seen}, without its quotes. It proves nothing, and says where a mismatch lies. */
    public String seen() {
        StringBuilder seen = new StringBuilder(24);
        for (String part : List.of(
                Integer.toString(status),
                method,
                origin(),
                path,
                Objects.requireNonNullElse(query, ""),
                Objects.requireNonNullElse(request, ""))) {
            // The format's sum is the one that String.hashCode is specified to compute.
            seen.append(HexFormat.of().toHexDigits((short) part.hashCode()));
        }
        return seen.toString();
    }
}
