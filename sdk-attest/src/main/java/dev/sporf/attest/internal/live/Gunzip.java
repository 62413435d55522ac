package dev.sporf.attest.internal.live;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Undoes gzip (RFC 1952) as it arrives. The JDK's stream would block its reader, who must also hear of proofs. The
 * checksums are passed over, since the frames have MACs. Not thread-safe.
 */
final class Gunzip {
    private static final int[] MAGIC = {0x1F, 0x8B, 8};
    private static final int HEADER_CRC = 2;
    private static final int EXTRA = 4;
    private static final int TEXTS = 8 | 16;
    private static final int TRAILER_LENGTH = 8;

    private final Inflater inflater = new Inflater(true);
    private final ByteBuffer output = ByteBuffer.allocate(8192);
    private int headerBytes;
    private int optionalFields;
    private int extraLow;
    private int toSkip;

    /** Some decoded bytes, good until the next call. There are none only if the input is used up. */
    ByteBuffer decode(ByteBuffer input) throws DataFormatException {
        output.clear();
        while (output.position() == 0) {
            if (headerBytes > MAGIC.length && optionalFields == 0 && toSkip == 0) {
                inflater.setInput(input);
                inflater.inflate(output);
                if (!inflater.finished()) {
                    break;
                }
                inflater.reset();
                headerBytes = 0;
                toSkip = TRAILER_LENGTH;
            } else if (input.hasRemaining()) {
                takeBetweenMembers(input.get() & 0xFF);
            } else {
                break;
            }
        }
        return output.flip();
    }

    private void takeBetweenMembers(int next) throws DataFormatException {
        if (toSkip > 0) {
            toSkip--;
        } else if (headerBytes < MAGIC.length) {
            if (next != MAGIC[headerBytes++]) {
                throw new DataFormatException("no gzip header");
            }
        } else if (headerBytes == MAGIC.length) {
            headerBytes++;
            optionalFields = next & (HEADER_CRC | EXTRA | TEXTS);
            // The time, the extra flags and the system.
            toSkip = 6;
        } else if ((optionalFields & EXTRA) != 0 && headerBytes == MAGIC.length + 1) {
            headerBytes++;
            extraLow = next;
        } else if ((optionalFields & EXTRA) != 0) {
            optionalFields -= EXTRA;
            toSkip = next << 8 | extraLow;
        } else if ((optionalFields & TEXTS) != 0) {
            optionalFields -= next == 0 ? Integer.lowestOneBit(optionalFields & TEXTS) : 0;
        } else {
            optionalFields -= HEADER_CRC;
            toSkip = 1;
        }
    }
}
