package dev.sporf.attest.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.FormatException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The clues with which a verifier finds a group's lines among those that arrived. Nothing here is proved: the lines
 * found count only if they give the group's root.
 */
public final class FieldList {
    public static final int MAX_LINES = 256;

    private static final int MAX_RUNS = 256;
    private static final int MAX_TOTAL_LENGTH = 256 << 10;
    private static final int CHECK_BYTES = 3;
    private static final Set<String> REWRITTEN_BY_CACHES =
            Set.of("accept-ranges", "cache-control", "content-length", "etag", "expires", "vary");
    private static final Pattern ITEM = Pattern.compile("([^:]*):(?:([1-9][0-9]{0,6})\\.([\\w-]{4})|=([\\w-]*))");

    private FieldList() {}

    /** How to find one line: by its {@code value} if the list holds that, and otherwise by its length and check. */
    public record Clue(String name, byte[] salt, @Nullable String value, int length, String check) {
        /** The line, given its field's lines trimmed and joined with ", ". Null if it is missing or changed. */
        public @Nullable FieldLine findIn(String joined) {
            if (value != null) {
                return FieldLine.of(name, value, salt);
            }
            int start = 0;
            for (int runs = 0; runs < MAX_RUNS && start <= joined.length() - length; runs++) {
                if (endsPart(joined, start + length)) {
                    FieldLine line = FieldLine.of(name, joined.substring(start, start + length), salt);
                    if (checkOf(line).equals(check) && FieldSyntax.isBytes(Objects.requireNonNull(line.value()))) {
                        return line;
                    }
                }
                int comma = joined.indexOf(',', start);
                if (comma < 0) {
                    break;
                }
                start = afterSpaces(joined, comma + 1);
            }
            return null;
        }
    }

    /** The list for lines that were made with this secret, each with the salt of its place. */
    public static String write(byte[] secret, List<FieldLine> lines) {
        StringBuilder list = new StringBuilder(Bytes.base64url(secret));
        String previous = "";
        for (FieldLine line : lines) {
            String value = Objects.requireNonNull(line.value());
            list.append('/')
                    .append(line.name().equals(previous) ? "" : line.name())
                    .append(':');
            if (value.isEmpty() || REWRITTEN_BY_CACHES.contains(line.name())) {
                list.append('=').append(Bytes.base64url(value.getBytes(ISO_8859_1)));
            } else {
                list.append(value.length()).append('.').append(checkOf(line));
            }
            previous = line.name();
        }
        return list.toString();
    }

    /** Throws a {@link FormatException}. */
    public static List<Clue> parse(String list) {
        String[] items = list.split("/", -1);
        if (items.length - 1 > MAX_LINES) {
            throw new FormatException("a list of fields has more than " + MAX_LINES + " lines");
        }
        byte[] secret = Bytes.fromBase64url(items[0], SaltedHash.SECRET_LENGTH, "the secret of a list of fields");
        List<Clue> clues = new ArrayList<>();
        String name = "";
        for (int i = 1; i < items.length; i++) {
            Matcher item = ITEM.matcher(items[i]);
            boolean matches = item.matches();
            name = matches && !item.group(1).isEmpty() ? item.group(1) : name;
            if (!matches || !FieldSyntax.isName(name)) {
                throw new FormatException("a list of fields has a line that is not a name and a clue");
            }
            byte[] salt = FieldLine.salt(secret, i - 1);
            clues.add(
                    item.group(4) == null
                            ? new Clue(name, salt, null, Integer.parseInt(item.group(2)), item.group(3))
                            : new Clue(name, salt, heldValue(name, item.group(4)), 0, ""));
        }
        if (clues.stream().mapToLong(Clue::length).sum() > MAX_TOTAL_LENGTH) {
            throw new FormatException("a list of fields stands for more than " + MAX_TOTAL_LENGTH + " bytes");
        }
        return clues;
    }

    /** A relay could otherwise strip a field from the response and put its value in the list, unnoticed. */
    private static String heldValue(String name, String base64url) {
        if (base64url.length() % 4 == 1 || !(base64url.isEmpty() || REWRITTEN_BY_CACHES.contains(name))) {
            throw new FormatException("a list of fields holds a value for " + name + " that it may not hold");
        }
        return new String(Base64.getUrlDecoder().decode(base64url), ISO_8859_1);
    }

    private static String checkOf(FieldLine line) {
        return Bytes.base64url(Arrays.copyOf(line.hash(), CHECK_BYTES));
    }

    private static boolean endsPart(String joined, int end) {
        // No value ends with a space, so a long run of them is read once.
        if (FieldSyntax.isSpace(joined.charAt(end - 1))) {
            return false;
        }
        int next = afterSpaces(joined, end);
        return next == joined.length() || joined.charAt(next) == ',';
    }

    private static int afterSpaces(String text, int from) {
        int at = from;
        while (at < text.length() && FieldSyntax.isSpace(text.charAt(at))) {
            at++;
        }
        return at;
    }
}
