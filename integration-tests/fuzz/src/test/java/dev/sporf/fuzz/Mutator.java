package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes inputs from seeds, with no feedback: one number gives the same inputs on every machine. */
final class Mutator {
    static final int MAX_LENGTH = 64 << 10;

    private static final String PUNCTUATION = "\"{}[]():;,=. /\n-";
    private static final List<String> BINARY = List.of(
            "\0",
            "\1",
            "\177",
            "\200",
            "\377",
            "\0\0",
            "\377\377",
            "\0\0\0\0",
            "\177\377\377\377",
            "\200\0\0\0",
            "\377\377\377\177",
            "\377\377\377\377",
            "\0\40\0\0\0\0\0\0",
            "\060\200");
    private static final List<String> TEXT = List.of(
            "",
            "0",
            "-0",
            "-1",
            "00",
            "1.0",
            "1e0",
            "1.5",
            "1e400",
            "24",
            "65536",
            "2147483648",
            "9007199254740992",
            "null",
            "true",
            "[]",
            "{}",
            "[",
            "\"\"",
            "\"",
            "\\",
            "\\u0000",
            "\\ud800",
            "\\u212a",
            "\\n",
            "__proto__",
            " ",
            "\t",
            "\r",
            "\n",
            "\f",
            "=",
            "==",
            ",",
            ";",
            ";a",
            ";a=1",
            ", a",
            ", a=(1 b)",
            ", a=@1",
            ", a=%\"b\"",
            ", a=::",
            "?0",
            "?1",
            "*",
            "%",
            "%2e",
            "..",
            "/",
            "//",
            "#",
            "?",
            "@",
            ":",
            ":443",
            "|",
            "\357\273\277",
            "\303\251",
            "\300\257",
            "\355\240\200",
            "\342\204\252",
            "\377");

    private final List<String> seeds;
    private final Random random;

    Mutator(List<byte[]> seeds, long number) {
        this.seeds = seeds.stream()
                .flatMap(seed -> Stream.of(seed, Folding.unfold(seed)))
                .map(seed -> new String(seed, ISO_8859_1))
                .toList();
        this.random = new Random(number);
    }

    /** Mostly one change: with more, few inputs get past the first check. */
    byte[] next() {
        StringBuilder input = new StringBuilder(pick(seeds));
        do {
            change(input);
            input.setLength(Math.min(input.length(), MAX_LENGTH));
        } while (random.nextInt(4) == 0);
        return Folding.fold(input.toString().getBytes(ISO_8859_1));
    }

    private void change(StringBuilder input) {
        if (input.isEmpty()) {
            input.append(pick(BINARY));
        }
        int at = random.nextInt(input.length());
        int end = Math.min(input.length(), at + 1 + random.nextInt(1 << random.nextInt(7)));
        switch (random.nextInt(16)) {
            case 0, 1 -> input.setCharAt(at, (char) (input.charAt(at) ^ (1 << random.nextInt(8))));
            case 2 -> input.setCharAt(at, (char) ((input.charAt(at) + random.nextInt(9) - 4) & 0xFF));
            case 3 -> {
                String value = pick(BINARY);
                input.replace(at, at + value.length(), value);
            }
            case 4 -> input.delete(at, end);
            case 5 -> input.insert(at, input.substring(at, end).repeat(random.nextInt(8) == 0 ? 1000 : 1));
            case 6 -> input.replace(random.nextBoolean() ? at : input.length(), input.length(), pick(TEXT));
            case 7 -> {
                String other = pick(seeds);
                int from = Math.min(other.length(), random.nextBoolean() ? at : random.nextInt(other.length() + 1));
                input.replace(at, end, other.substring(from, Math.min(other.length(), from + end - at)));
            }
            case 8 -> input.insert(at, pick(random.nextBoolean() ? BINARY : TEXT));
            case 9 -> changeLine(input, at);
            default -> changeWord(input);
        }
    }

    private void changeLine(StringBuilder input, int at) {
        int start = input.lastIndexOf("\n", at - 1) + 1;
        int end = input.indexOf("\n", at) < 0 ? input.length() : input.indexOf("\n", at) + 1;
        input.replace(start, end, input.substring(start, end).repeat(2 * random.nextInt(2)));
    }

    /** Every word is as likely as any other, so the syntax is not lost among long values. */
    private void changeWord(StringBuilder input) {
        int[] marks = IntStream.rangeClosed(-1, input.length())
                .filter(i -> i < 0 || i == input.length() || PUNCTUATION.indexOf(input.charAt(i)) >= 0)
                .toArray();
        int word = random.nextInt(marks.length - 1);
        int start = marks[word] + 1;
        int end = marks[word + 1];
        switch (random.nextInt(8)) {
            case 0 -> input.replace(start, end, input.substring(start, end).toUpperCase(Locale.ROOT));
            case 1 -> input.replace(start, end + 1, pick(TEXT));
            case 2 -> input.insert(start, pick(TEXT));
            case 3, 4 -> input.insert(end, pick(TEXT));
            default -> input.replace(start, end, pick(TEXT));
        }
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
