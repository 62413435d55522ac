package dev.sporf.prover.internal.tpm;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Carries raw TPM commands, one at a time. After a failure it is in an unknown state, and must be closed. */
interface TpmTransport {
    int HEADER_LENGTH = 10;
    int MAX_RESPONSE = 4096;

    /** Throws an {@link java.io.InterruptedIOException} if no whole response has come by the deadline. */
    byte[] exchange(byte[] command, Deadline deadline) throws IOException;

    /** Never blocks, and may be called from any thread. */
    void close();

    interface Source {
        int read(byte[] buffer, int offset, int length) throws IOException;
    }

    /** Each read asks for all that could come, since older kernels drop what a short read leaves. */
    static byte[] readResponse(Source source) throws IOException {
        byte[] buffer = new byte[MAX_RESPONSE];
        ByteBuffer header = ByteBuffer.wrap(buffer);
        int filled = 0;
        int length = HEADER_LENGTH;
        while (filled < length) {
            int count = source.read(buffer, filled, buffer.length - filled);
            if (count <= 0) {
                throw new EOFException("closed the connection");
            }
            filled += count;
            if (filled >= HEADER_LENGTH) {
                int tag = Short.toUnsignedInt(header.getShort(0));
                length = header.getInt(2);
                if ((tag != 0x8001 && tag != 0x8002) || length < filled || length > MAX_RESPONSE) {
                    throw new IOException("gave an answer that is not a TPM 2.0 response");
                }
            }
        }
        return Arrays.copyOf(buffer, length);
    }
}
