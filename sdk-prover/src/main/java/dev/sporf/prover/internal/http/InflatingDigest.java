package dev.sporf.prover.internal.http;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * The digest of a body that the application compresses itself. The JDK reads gzip only by pulling from a stream, and
 * these bytes are pushed, so the framing of RFC 1952 is stepped over here. Checksums are left to the client.
 */
final class InflatingDigest extends BodyDigest {
    /** The parts of a gzip member in order, each with the header flag that it needs and its length, if fixed. */
    private enum Part {
        HEADER(0, 10),
        EXTRA_LENGTH(4, 2),
        EXTRA(4, 0),
        NAME(8, 0),
        COMMENT(16, 0),
        HEADER_CRC(2, 2),
        DATA(0, 0),
        TRAILER(0, 8);

        final int flag;
        final int length;

        Part(int flag, int length) {
            this.flag = flag;
            this.length = length;
        }
    }

    private static final Part[] PARTS = Part.values();
    private static final int[] MAGIC = {0x1F, 0x8B, 8};

    private final boolean gzip;
    private final Inflater inflater;
    private final byte[] output = new byte[8192];
    private Part part;
    private int position;
    private int flags;
    private int extraLength;
    private boolean failed;

    /** Takes gzip, or else the zlib format, which HTTP calls deflate. */
    InflatingDigest(boolean gzip) {
        this.gzip = gzip;
        this.inflater = new Inflater(gzip);
        this.part = gzip ? Part.HEADER : Part.DATA;
    }

    @Override
    public boolean isPlain() {
        return false;
    }

    @Override
    public void update(byte[] bytes, int offset, int length) {
        int end = offset + length;
        int next = offset;
        while (next < end && !failed) {
            if (part == Part.DATA) {
                next = end - inflate(bytes, next, end - next);
            } else {
                stepOver(bytes[next++] & 0xFF);
            }
        }
    }

    /** Returns how many of the bytes come after the compressed data. */
    private int inflate(byte[] bytes, int offset, int length) {
        failed = inflater.finished();
        inflater.setInput(bytes, offset, length);
        try {
            int count;
            while ((count = inflater.inflate(output)) > 0) {
                super.update(output, 0, count);
            }
        } catch (DataFormatException e) {
            failed = true;
        }
        failed |= inflater.needsDictionary();
        int left = inflater.getRemaining();
        if (gzip && inflater.finished()) {
            inflater.reset();
            advance();
        }
        return left;
    }

    private void stepOver(int value) {
        if (part == Part.HEADER && position < MAGIC.length) {
            failed = value != MAGIC[position];
        } else if (part == Part.HEADER && position == MAGIC.length) {
            flags = value;
            extraLength = 0;
        } else if (part == Part.EXTRA_LENGTH) {
            extraLength |= value << (8 * position);
        }
        position++;
        boolean text = part == Part.NAME || part == Part.COMMENT;
        if (text ? value == 0 : position == (part == Part.EXTRA ? extraLength : part.length)) {
            advance();
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private void advance() {
        position = 0;
        do {
            part = PARTS[(part.ordinal() + 1) % PARTS.length];
        } while ((part.flag & ~flags) != 0 || (part == Part.EXTRA && extraLength == 0));
    }

    @Override
    public byte @Nullable [] finish() {
        boolean whole =
                gzip ? part == Part.HEADER && position == 0 : inflater.finished() || inflater.getBytesRead() == 0;
        inflater.end();
        return whole && !failed ? super.finish() : null;
    }
}
