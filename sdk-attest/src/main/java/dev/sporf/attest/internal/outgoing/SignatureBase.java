package dev.sporf.attest.internal.outgoing;

import dev.sporf.attest.internal.wire.*;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.internal.codec.FormatException;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The RFC 9421 signature base of a response. An exchange has exactly one allowed list of components, so a verifier
 * parses only the parameters, and compares the list that it was sent with {@link #input}.
 */
public final class SignatureBase {
    public static final String LABEL = "sporf";
    public static final String PRIVATE_TAG = "sporf";
    public static final String PUBLIC_TAG = "sporf-public";

    private SignatureBase() {}

    /** Whether the text has the form of a {@code Sporf-Nonce}, which needs no escaping in a header. */
    public static boolean isNonce(String text) {
        return dev.sporf.attest.internal.wire.SignatureBase.isNonce(text);
    }

    /** The signature's parameters. {@code keyId} is null in the follow-up-only form. No string needs escaping. */
    public record Parameters(
            long created, @Nullable String keyId, @Nullable String nonce, boolean isPublic) {}

    /** The serialized inner list, as in {@code Signature-Input} and in the base's last line. */
    public static String input(Exchange exchange, Parameters parameters) {
        StringBuilder out = new StringBuilder(320)
                .append("(\"@status\" \"@method\";req \"@scheme\";req \"@authority\";req \"@path\";req \"@query\";req");
        String digest = exchange.digestField();
        if (digest != null) {
            out.append(" \"").append(digest).append('"');
        }
        for (String name : Exchange.COVERED) {
            String value = exchange.fields().get(name);
            if (value != null) {
                out.append(" \"").append(name).append(isAscii(value) ? "\"" : "\";bs");
            }
        }
        out.append(");created=").append(parameters.created());
        if (parameters.keyId() != null) {
            out.append(";keyid=\"").append(parameters.keyId()).append("\";alg=\"ed25519\"");
        }
        if (parameters.nonce() != null) {
            out.append(";nonce=\"").append(parameters.nonce()).append('"');
        }
        return out.append(";tag=\"")
                .append(parameters.isPublic() ? PUBLIC_TAG : PRIVATE_TAG)
                .append('"')
                .toString();
    }

    /**
     * The bytes that are signed and that the response's leaf holds.
     *
     * @param exchange with its digest field, unless it answers HEAD
     * @throws FormatException if a value could pass for several lines of the base, or is not made of bytes,
     *     or if the URL is not ASCII
     */
    public static byte[] of(Exchange exchange, String input) {
        StringBuilder out = new StringBuilder(512 + input.length());
        line(out, "\"@status\": ", Integer.toString(exchange.status()));
        line(out, "\"@method\";req: ", exchange.method());
        line(out, "\"@scheme\";req: ", exchange.scheme());
        line(out, "\"@authority\";req: ", exchange.authority());
        line(out, "\"@path\";req: ", exchange.path());
        line(out, "\"@query\";req: ?", Objects.requireNonNullElse(exchange.query(), ""));
        String digest = exchange.digestField();
        if (digest != null) {
            String value = Objects.requireNonNull(exchange.fields().get(digest), digest);
            line(out.append('"').append(digest), "\": ", value);
        }
        for (String name : Exchange.COVERED) {
            String value = exchange.fields().get(name);
            if (value != null && isAscii(value)) {
                line(out.append('"').append(name), "\": ", value);
            } else if (value != null) {
                String wrapped =
                        Base64.getEncoder().encodeToString(checked(value).getBytes(ISO_8859_1));
                line(out.append('"').append(name), "\";bs: ", ":" + wrapped + ":");
            }
        }
        return out.append("\"@signature-params\": ").append(input).toString().getBytes(ISO_8859_1);
    }

    private static void line(StringBuilder out, String start, String value) {
        if (!isAscii(value)) {
            throw new FormatException("a part of the request is not ASCII, as a signature base must be");
        }
        out.append(start).append(checked(value)).append('\n');
    }

    private static String checked(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c == '\n' || c == '\r' || c > 0xFF) {
                throw new FormatException("a covered value holds a line break or a character that is not a byte");
            }
        }
        return value;
    }

    /** Whether a field with this value is covered as it is, rather than with {@code ;bs}. */
    public static boolean isAscii(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (value.charAt(i) > 0x7E) {
                return false;
            }
        }
        return true;
    }
}
