package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets a mutator of bytes reach what is inside base64. A seed is unfolded to show those bytes between two marks, and
 * each input is folded again before a parser sees it.
 */
final class Folding {
    private static final String OPEN = "\u00f5\u00f6\u00f7(";
    private static final String CLOSE = "\u00f5\u00f6\u00f7)";
    private static final Pattern BASE64 = Pattern.compile("(?!\\p{XDigit}{24})[A-Za-z0-9+/]{24,}+={0,2}");
    private static final Pattern PEM_LINE_BREAK = Pattern.compile("(?<=\n[A-Za-z0-9+/]{64})\n(?!-)");

    private Folding() {}

    static byte[] unfold(byte[] seed) {
        String text = PEM_LINE_BREAK.matcher(new String(seed, ISO_8859_1)).replaceAll("");
        return BASE64.matcher(text)
                .replaceAll(run -> Matcher.quoteReplacement(unfold(run.group())))
                .getBytes(ISO_8859_1);
    }

    private static String unfold(String run) {
        return run.length() % 4 == 0 ? OPEN + new String(Base64.getDecoder().decode(run), ISO_8859_1) + CLOSE : run;
    }

    static byte[] fold(byte[] input) {
        String text = new String(input, ISO_8859_1);
        StringBuilder folded = new StringBuilder();
        int at = 0;
        for (int open, close;
                (open = text.indexOf(OPEN, at)) >= 0 && (close = text.indexOf(CLOSE, open)) >= 0;
                at = close + CLOSE.length()) {
            folded.append(text, at, open)
                    .append(Base64.getEncoder().encodeToString(Arrays.copyOfRange(input, open + OPEN.length(), close)));
        }
        return folded.append(text, at, text.length()).toString().getBytes(ISO_8859_1);
    }
}
