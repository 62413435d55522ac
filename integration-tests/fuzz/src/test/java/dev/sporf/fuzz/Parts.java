package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Several byte strings in one input, so that a mutation in one does not shift the others. A missing part is empty. */
public final class Parts {
    private static final String SEPARATOR = "\n--8<--\n";

    private final String[] parts;

    public Parts(byte[] input) {
        parts = new String(input, ISO_8859_1).split(SEPARATOR, -1);
    }

    /** Each part is an array of bytes, or is printed with one byte for each character. */
    public static byte[] join(Object... parts) {
        return Arrays.stream(parts)
                .map(part -> part instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : part.toString())
                .collect(Collectors.joining(SEPARATOR))
                .getBytes(ISO_8859_1);
    }

    public int size() {
        return parts.length;
    }

    public String text(int index) {
        return index < parts.length ? parts[index] : "";
    }

    public byte[] bytes(int index) {
        return text(index).getBytes(ISO_8859_1);
    }

    /** A number below {@code bound}: the one that the part spells, if it does. */
    public int number(int index, int bound) {
        String text = text(index);
        return Math.floorMod(text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : text.hashCode(), bound);
    }
}
