package dev.sporf.attest.internal.outgoing;

import dev.sporf.attest.internal.wire.*;

import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The facts of a request and its response that a proof covers.
 *
 * @param scheme put in lower case
 * @param authority put in lower case, without the scheme's default port
 * @param path as the client sent it, not decoded
 * @param query likewise, without its "?"
 * @param fields response fields by lower-case name, each with its lines trimmed and joined by ", " and one char for
 *     each byte: those of {@link #COVERED} that are present, and the {@link #digestField} if it is. Others are ignored.
 */
public record Exchange(
        String method,
        String scheme,
        String authority,
        String path,
        @Nullable String query,
        int status,
        Map<String, String> fields) {
    public static final String CONTENT_TYPE = "content-type";
    public static final String UNENCODED_DIGEST = "unencoded-digest";
    public static final String CONTENT_DIGEST = "content-digest";

    /** The fields that are covered wherever they are present, in the order of the signature base. */
    public static final List<String> COVERED = List.of(
            CONTENT_TYPE, "content-range", "content-disposition", "location", "refresh", "content-security-policy");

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

    /** The field that covers this response's body, or null for HEAD. A slice has its own, so it is never the whole. */
    public @Nullable String digestField() {
        return method.equals("HEAD") ? null : status == 206 ? CONTENT_DIGEST : UNENCODED_DIGEST;
    }

    /** This exchange with the digest field for a body of that SHA-256; unchanged for HEAD. */
    public Exchange withDigest(byte[] sha256) {
        String name = digestField();
        if (name == null) {
            return this;
        }
        return new Exchange(method, scheme, authority, path, query, status, fieldsWith(name, digestValue(sha256)));
    }

    private Map<String, String> fieldsWith(String name, String value) {
        String type = fields.get(CONTENT_TYPE);
        if (type != null && fields.size() == 1) {
            // Nearly every response, at a fraction of the cost.
            return Map.of(CONTENT_TYPE, type, name, value);
        }
        Map<String, String> more = new HashMap<>(fields);
        more.put(name, value);
        return more;
    }

    public static String digestValue(byte[] sha256) {
        return "sha-256=:" + Base64.getEncoder().encodeToString(sha256) + ":";
    }

    /** Whether a covered field is present that a static file's leaf does not hold. */
    public boolean hasFieldsBeyondContentType() {
        for (String name : COVERED) {
            if (fields.containsKey(name) && !name.equals(CONTENT_TYPE)) {
                return true;
            }
        }
        return false;
    }

    /** The leaf that this response has if it is a static file with a body of that SHA-256. */
    public byte[] fileLeaf(byte[] sha256) {
        return Leaves.file(origin(), path, fields.getOrDefault(CONTENT_TYPE, ""), sha256);
    }
}
