package dev.sporf.attest.internal.stream;

import dev.sporf.attest.internal.wire.Bytes;
import java.nio.ByteBuffer;

/** What a leaf of a stream's tree holds. Its salt is its frame's MAC. */
public record Chunk(byte[] salt, long time, boolean end, byte[] bytes) {
    public static final int MAX_LENGTH = 1 << 20;

    public byte[] leaf() {
        ByteBuffer start = ByteBuffer.allocate(1 + StreamKey.MAC_LENGTH + Long.BYTES + 1);
        return Bytes.sha256(
                start.put((byte) 0)
                        .put(salt)
                        .putLong(time)
                        .put((byte) (end ? 1 : 0))
                        .array(),
                bytes);
    }
}
