package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.BAD_SIGNATURE;
import static dev.sporf.attest.Cause.WRONG_REQUEST;
import static dev.sporf.attest.internal.check.Rejection.require;

import dev.sporf.attest.internal.check.Rejection.Suspect;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import java.util.HexFormat;

/** Reads {@code seen}, to say where a mismatch lies. It proves nothing: the proof itself is what accepts. */
final class Seen {
    private static final int DIGITS = 4;
    private static final String WHOLE_GET = digits("200") + digits("GET");
    private static final String NOT_MODIFIED = digits("304");

    private Seen() {}

    static void check(String seen, Exchange ours) throws Rejection {
        String expected = ours.seen();
        if (expected.equals(seen)) {
            return;
        }
        boolean isSlice = ours.status() == 206 || ours.status() == 416;
        if (seen.startsWith(WHOLE_GET)
                && (ours.isHead()
                        ? isSlice || ours.status() == 200
                        : isSlice && ours.method().equals("GET"))) {
            String part = ours.isHead() ? "method" : "status";
            throw new Rejection(
                    BAD_SIGNATURE,
                    "the server proved another " + part + ": a cache has cut this answer from a whole one to a GET",
                    null,
                    Suspect.CUT);
        }
        if (seen.startsWith(NOT_MODIFIED) && ours.status() != 304) {
            throw new Rejection(
                    BAD_SIGNATURE,
                    "the server proved another status: a cache may have laid a 304's fields over its copy",
                    null,
                    Suspect.CACHE);
        }
        String[] parts = {
            "status than " + ours.status(),
            "method than " + ours.method(),
            "origin than " + ours.origin() + ": a proxy may have changed the Host header or the scheme. Have it"
                    + " keep them, or list this origin in the server's setting origin",
            "path than " + ours.path(),
            "query than was sent"
        };
        for (int i = 0; i < parts.length; i++) {
            require(agree(seen, expected, i), BAD_SIGNATURE, "the server proved another " + parts[i]);
        }
        require(
                ours.request() == null || agree(seen, expected, parts.length),
                WRONG_REQUEST,
                "the server did not get this request's Sporf-Request: a proxy changed it, or a cache has answered");
    }

    static boolean isOfWholeGet(ReceivedResponse response) {
        return startsWith(response, WHOLE_GET);
    }

    static boolean isOf304(ReceivedResponse response) {
        return startsWith(response, NOT_MODIFIED);
    }

    private static boolean startsWith(ReceivedResponse response, String digits) {
        return response.lines(HeaderNames.PROOF).stream().anyMatch(line -> line.contains("seen=\"" + digits));
    }

    private static boolean agree(String seen, String expected, int part) {
        return seen.regionMatches(part * DIGITS, expected, part * DIGITS, DIGITS);
    }

    private static String digits(String part) {
        return HexFormat.of().toHexDigits((short) part.hashCode());
    }
}
