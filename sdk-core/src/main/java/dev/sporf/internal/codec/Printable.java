package dev.sporf.internal.codec;

import java.util.HexFormat;

/** Makes text from a server or a file safe for a message, a log line or a terminal. */
public final class Printable {
    private static final int MAX_LENGTH = 1024;

    private Printable() {}

    /** Escapes what could move a cursor, start a line or reorder text, and cuts the text at 1,024 characters. */
    public static String of(String text) {
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), MAX_LENGTH); i++) {
            char c = text.charAt(i);
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR,
                        Character.SURROGATE ->
                    out.append("\\u").append(HexFormat.of().toHexDigits(c));
                default -> out.append(c);
            }
        }
        return text.length() > MAX_LENGTH ? out + "..." : out.toString();
    }
}
