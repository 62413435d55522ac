package dev.sporf.messaging.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a signature covers besides the key and the value: a topic and some header names. Its encoding
 * starts both the signature header and the signed message, as docs/formats/kafka.md lays out.
 * Immutable.
 */
final class Coverage {
    static final String CONTEXT = "sporf/kafka";
    static final String HEADER = "sporf-signature";

    private static final int VERSION = 1;
    private static final int MAX_NAMES = 64;
    private static final int NULL_LENGTH = -1;
    private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9._-]{1,249}");
    private static final Pattern NAME = Pattern.compile("[ -~]{1,255}");

    final String topic;
    final List<String> names;
    private final byte[] encoded;

    /** Throws {@link IllegalArgumentException} for what the format cannot hold. */
    Coverage(String topic, Collection<String> names) {
        if (!TOPIC.matcher(topic).matches()) {
            throw new IllegalArgumentException("a topic's name has 1 to 249 letters, digits, '.', '_' and '-'");
        }
        this.topic = topic;
        this.names = checkNames(names);
        int length = 3
                + topic.length()
                + names.stream().mapToInt(name -> 1 + name.length()).sum();
        ByteBuffer out = ByteBuffer.allocate(length).put((byte) VERSION);
        putText(out, topic);
        out.put((byte) names.size());
        this.names.forEach(name -> putText(out, name));
        encoded = out.array();
    }

    /** Returns a copy of names that one signature can cover. Messages don't quote them: they may be a forger's. */
    static List<String> checkNames(Collection<String> names) {
        if (names.size() > MAX_NAMES) {
            throw new IllegalArgumentException("a signature covers at most " + MAX_NAMES + " header names");
        }
        if (!names.stream().allMatch(NAME.asMatchPredicate())) {
            throw new IllegalArgumentException("a covered header's name has 1 to 255 printable ASCII characters");
        }
        if (names.contains(HEADER)) {
            throw new IllegalArgumentException(HEADER + " cannot cover itself");
        }
        if (new HashSet<>(names).size() < names.size()) {
            throw new IllegalArgumentException("a covered header's name is listed twice");
        }
        return List.copyOf(names);
    }

    /** Reads the start of a signature header. */
    static Coverage parse(byte[] header) throws Refusal {
        ByteBuffer in = ByteBuffer.wrap(header);
        try {
            int version = Byte.toUnsignedInt(in.get());
            if (version != VERSION) {
                throw new Refusal(Reason.UNSUPPORTED_VERSION, "the signature header has version " + version);
            }
            String topic = getText(in);
            List<String> names = new ArrayList<>();
            for (int left = Byte.toUnsignedInt(in.get()); left > 0; left--) {
                names.add(getText(in));
            }
            return new Coverage(topic, names);
        } catch (BufferUnderflowException e) {
            throw new Refusal(Reason.MALFORMED, "the signature header is truncated");
        } catch (IllegalArgumentException e) {
            throw new Refusal(Reason.MALFORMED, "in the signature header, " + e.getMessage());
        }
    }

    /** Whether {@link #parse} would give this coverage. No encoding is a prefix of another. */
    boolean starts(byte[] header) {
        return header.length >= encoded.length && Arrays.equals(encoded, 0, encoded.length, header, 0, encoded.length);
    }

    /** The value of the signature header. */
    byte[] header(byte[] signature) {
        return ByteBuffer.allocate(encoded.length + signature.length)
                .put(encoded)
                .put(signature)
                .array();
    }

    /** The signature in a header that this coverage starts. */
    byte[] signature(byte[] header) {
        return Arrays.copyOfRange(header, encoded.length, header.length);
    }

    /** The bytes that are signed. The buffers' positions do not move. */
    byte[] message(@Nullable ByteBuffer key, @Nullable ByteBuffer value, Header[] headers) {
        int length = encoded.length + size(key) + size(value) + Integer.BYTES * names.size();
        for (Header header : headers) {
            if (!names.isEmpty() && names.contains(header.key())) {
                length += size(wrap(header.value()));
            }
        }
        ByteBuffer out = ByteBuffer.allocate(length).put(encoded);
        putField(out, key);
        putField(out, value);
        for (String name : names) {
            int countAt = out.position();
            int count = 0;
            out.putInt(0);
            for (Header header : headers) {
                if (name.equals(header.key())) {
                    putField(out, wrap(header.value()));
                    count++;
                }
            }
            out.putInt(countAt, count);
        }
        return out.array();
    }

    static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
        return bytes == null ? null : ByteBuffer.wrap(bytes);
    }

    private static int size(@Nullable ByteBuffer field) {
        return Integer.BYTES + (field == null ? 0 : field.remaining());
    }

    private static void putField(ByteBuffer out, @Nullable ByteBuffer field) {
        if (field == null) {
            out.putInt(NULL_LENGTH);
        } else {
            out.putInt(field.remaining()).put(field.duplicate());
        }
    }

    private static void putText(ByteBuffer out, String text) {
        out.put((byte) text.length()).put(text.getBytes(US_ASCII));
    }

    private static String getText(ByteBuffer in) {
        byte[] text = new byte[Byte.toUnsignedInt(in.get())];
        in.get(text);
        return new String(text, ISO_8859_1);
    }
}
