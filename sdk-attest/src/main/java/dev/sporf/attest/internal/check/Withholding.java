package dev.sporf.attest.internal.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.regex.Pattern.CASE_INSENSITIVE;

import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * "What is withheld" in docs/formats/evidence.md.
 *
 * @param fields whether to withhold a field, by lower-case name, where the caller has decided
 * @param body likewise for the request's body
 */
public record Withholding(
        Map<String, Boolean> fields, @Nullable Boolean body) {
    public static final Withholding CREDENTIALS = new Withholding(Map.of(), null);

    private static final Pattern IN_NAME =
            Pattern.compile("auth|cookie|credential|csrf|dpop|jwt|key|otp|pass|secret|session|signature|token|xsrf");
    private static final Set<String> HARMLESS = Set.of("idempotency-key", "www-authenticate");
    private static final Pattern IN_BODY = Pattern.compile(
            "((pass(w(or)?d|phrase|code)|secret)[\\w -]{0,24}|credentials?|token|(api|access|private)[_-]?key"
                    + "|assertion|(^|[&\"_]|%5b)(pass|pwd|otp|pin))(%5d|[\\]\\\\\"']){0,3}\\s*[:=>\r]",
            CASE_INSENSITIVE);
    /** Of each piece of a long body, so much is searched again with the next. */
    private static final int OVERLAP = 256;

    CoveredLines applyTo(CoveredLines lines) {
        Map<FieldGroup, List<FieldLine>> groups = new EnumMap<>(lines.groups());
        groups.replaceAll((group, members) -> members.stream()
                .map(line -> withholds(line) ? new FieldLine(line.name(), null, null, line.hash()) : line)
                .toList());
        return new CoveredLines(groups);
    }

    SavedRequest applyTo(Commitment sent, @Nullable ReceivedBody received) {
        List<FieldLine> shown =
                sent.fields().stream().filter(field -> !withholds(field)).toList();
        Commitment kept = new Commitment(sent.header(), sent.entries(), shown, null);
        if (sent.body() == null || received == null) {
            return new SavedRequest(kept, null, null);
        }
        byte[] start = Arrays.copyOf(sent.body().start(), (int) Math.min(received.length(), BodyHash.BLOCK_BYTES));
        if (body == null ? mayHoldCredential(sent, sent.body(), start, received) : body) {
            return new SavedRequest(kept, null, null);
        }
        return new SavedRequest(kept, sent.body().salt(), start.length == received.length() ? start : null);
    }

    private boolean withholds(FieldLine line) {
        String name = line.name();
        return fields.getOrDefault(name, IN_NAME.matcher(name).find() && !HARMLESS.contains(name));
    }

    private static boolean mayHoldCredential(Commitment sent, SentBody body, byte[] start, ReceivedBody received) {
        Map<String, String> entries = Objects.requireNonNullElse(sent.entries().fields(), Map.of());
        return !entries.getOrDefault("content-encoding", RequestCommitment.ABSENT)
                        .equals(RequestCommitment.ABSENT)
                || (start.length == received.length()
                        ? IN_BODY.matcher(new String(start, ISO_8859_1)).find()
                        : mayHoldCredential(body, received));
    }

    /** A body that cannot be read again as it was sent may hold anything. */
    private static boolean mayHoldCredential(SentBody body, ReceivedBody received) {
        BodyHash hash = new BodyHash(body.salt());
        try (InputStream again = body.readAgain()) {
            String text = "";
            byte[] piece;
            do {
                piece = again.readNBytes((int) Math.min(BodyHash.BLOCK_BYTES, received.length() - hash.length()));
                hash.update(ByteBuffer.wrap(piece));
                text = text.substring(Math.max(0, text.length() - OVERLAP)) + new String(piece, ISO_8859_1);
                if (IN_BODY.matcher(text).find()) {
                    return true;
                }
            } while (piece.length > 0);
            return !Arrays.equals(hash.soFar(), received.hash());
        } catch (IOException e) {
            return true;
        }
    }
}
