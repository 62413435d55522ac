package dev.sporf.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The text of a {@link Journal}'s pages. docs/formats/envelopes.md has its form. */
final class JournalPages {
    private static final int PAGE_BYTES = Row.MAX_TEXT / 4 * 3;

    private JournalPages() {}

    static List<String> write(Map<StreamId, Sequences> states) {
        StringBuilder lines = new StringBuilder();
        states.forEach((stream, state) -> lines.append(stream.sender())
                .append('\t')
                .append(stream.channel())
                .append('\t')
                .append(state)
                .append('\n'));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new QuickGzip(packed)) {
            gzip.write(lines.toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new AssertionError("an array takes any write", e);
        }
        byte[] bytes = packed.toByteArray();
        List<String> pages = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += PAGE_BYTES) {
            byte[] page = Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + PAGE_BYTES));
            pages.add(Base64.getEncoder().encodeToString(page));
        }
        return pages;
    }

    /**
     * Returns each stream's last state in the pages of several writes.
     *
     * @param lines how many states were written. A gzip reader takes a damaged member for the end
     * @throws IllegalArgumentException or IOException if they are damaged
     */
    static Map<StreamId, Sequences> read(List<String> pages, int lines) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        pages.forEach(page -> packed.writeBytes(Base64.getDecoder().decode(page)));
        Map<StreamId, String> last = new HashMap<>();
        try (BufferedReader text = new BufferedReader(
                new InputStreamReader(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())), UTF_8))) {
            for (int i = 0; i < lines; i++) {
                String line = text.readLine();
                String[] fields = line == null ? new String[0] : line.split("\t", -1);
                if (fields.length != 3) {
                    throw new IOException("line " + i + " is missing or cut short");
                }
                last.put(new StreamId(fields[0], fields[1]), fields[2]);
            }
            if (text.read() >= 0) {
                throw new IOException("it has more than " + lines + " lines");
            }
        }
        Map<StreamId, Sequences> states = new HashMap<>();
        last.forEach((stream, state) -> states.put(stream, Sequences.parse(state)));
        return states;
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, PAGE_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
