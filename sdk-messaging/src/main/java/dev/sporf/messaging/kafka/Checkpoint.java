package dev.sporf.messaging.kafka;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition's {@link History} below an offset, as it travels at the end of a commit's metadata.
 * docs/formats/kafka.md has the layout.
 *
 * @param runs the one that wrote least recently comes first
 */
record Checkpoint(long offset, Horizon horizon, List<Entry> runs) {
    /** The offset and the horizon. */
    static final int MAX_FIXED_BYTES = 3 * 9;

    private static final String MARK = "~sporf1:";

    /** The default of the broker's {@code offset.metadata.max.bytes}. */
    private static final int MAX_METADATA_CHARS = 4096;

    private static final int MAX_OWN_CHARS = 3072;

    /** From {@code offset} on, a record signed by {@code signedAt} may belong to a run that was forgotten. */
    record Horizon(long signedAt, long offset) {
        static final Horizon NONE = new Horizon(0, 0);

        boolean hides(long recordSignedAt, long recordOffset) {
            return recordSignedAt <= signedAt && recordOffset >= offset;
        }
    }

    record Range(long first, long last, boolean holes) {}

    record Entry(long id, long signedAt, List<Range> numbers) {
        int size() {
            ByteBuffer out = ByteBuffer.allocate(Long.BYTES + 9 * (2 + 2 * numbers.size()));
            writeTo(out);
            return out.position();
        }

        private void writeTo(ByteBuffer out) {
            out.putLong(id);
            put(out, signedAt);
            put(out, numbers.size());
            long previous = 0;
            for (Range range : numbers) {
                put(out, (range.first - previous - 1) << 1 | (range.holes ? 1 : 0));
                put(out, range.last - range.first);
                previous = range.last;
            }
        }

        private static Entry read(ByteBuffer in) {
            long id = in.getLong();
            long signedAt = get(in);
            List<Range> numbers = new ArrayList<>();
            long previous = 0;
            for (long left = get(in); left > 0; left--) {
                long gap = get(in);
                long first = Math.addExact(previous, (gap >>> 1) + 1);
                previous = Math.addExact(first, get(in));
                numbers.add(new Range(first, previous, (gap & 1) == 1));
            }
            if (numbers.isEmpty()) {
                throw new IllegalArgumentException("a run has no numbers");
            }
            return new Entry(id, signedAt, numbers);
        }
    }

    /** How many bytes of checkpoint fit after the application's own metadata. */
    static int roomAfter(String own) {
        return (Math.min(MAX_OWN_CHARS, MAX_METADATA_CHARS - own.length()) - MARK.length()) / 4 * 3;
    }

    /** The application's own part of a commit's metadata. */
    static String strip(String metadata) {
        return decode(metadata) == null ? metadata : metadata.substring(0, metadata.lastIndexOf(MARK));
    }

    /** What follows the application's own metadata. */
    String encode() {
        ByteBuffer out = ByteBuffer.allocate(MAX_OWN_CHARS);
        put(out, offset);
        put(out, horizon.signedAt);
        put(out, horizon.offset);
        runs.forEach(entry -> entry.writeTo(out));
        return MARK
                + Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(out.array(), out.position()));
    }

    /** Returns null unless the metadata ends in a checkpoint. */
    static @Nullable Checkpoint decode(String metadata) {
        int at = metadata.lastIndexOf(MARK);
        if (at < 0) {
            return null;
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(Base64.getUrlDecoder().decode(metadata.substring(at + MARK.length())));
            long offset = get(in);
            Horizon horizon = new Horizon(get(in), get(in));
            List<Entry> runs = new ArrayList<>();
            while (in.hasRemaining()) {
                runs.add(Entry.read(in));
            }
            return new Checkpoint(offset, horizon, runs);
        } catch (IllegalArgumentException | BufferUnderflowException | ArithmeticException e) {
            return null;
        }
    }

    /** LEB128, for numbers that are not negative. Kafka's own helper moves between versions. */
    private static void put(ByteBuffer out, long number) {
        long rest = number;
        for (; rest > 0x7f; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    private static long get(ByteBuffer in) {
        long number = 0;
        for (int shift = 0; shift < 63; shift += 7) {
            byte next = in.get();
            number |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return number;
            }
        }
        throw new IllegalArgumentException("a number is too long");
    }
}
