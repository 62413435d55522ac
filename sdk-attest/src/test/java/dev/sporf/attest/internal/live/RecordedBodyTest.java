package dev.sporf.attest.internal.live;

import static dev.sporf.attest.internal.exchange.BodyHash.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.exchange.BodyHash;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecordedBodyTest {
    private static final byte[] SECRET = new byte[16];
    private static final int PIECE = 70_001;

    private final byte[] body = new byte[10 * BLOCK_BYTES + 9];
    private int reads;

    RecordedBodyTest() {
        new Random(1).nextBytes(body);
    }

    private RecordedBody sent(byte[] readAgain) {
        RecordedBody record = new RecordedBody(SECRET, -1, () -> {
            reads++;
            return new ByteArrayInputStream(readAgain);
        });
        int abandoned = record.restart();
        record.record(abandoned, ByteBuffer.allocate(5));
        int round = record.restart();
        for (int at = 0; at < body.length; at += PIECE) {
            record.record(round, ByteBuffer.wrap(body, at, Math.min(PIECE, body.length - at)));
            record.record(abandoned, ByteBuffer.allocate(5));
        }
        assertThat(record.length()).isEqualTo(-1);
        record.end(round);
        return record;
    }

    @Test
    void hashesEachPrefixAsTheServerDoesAndReadsAgainOnlyOutsideItsWindow() throws Exception {
        for (int block : new int[] {0, 1, 2, 3, 10}) {
            for (int offset : new int[] {0, 9}) {
                int length = block * BLOCK_BYTES + offset;
                BodyHash server = new BodyHash(BodyHash.salt(SECRET));
                server.update(ByteBuffer.wrap(body, 0, length));
                reads = 0;
                assertThat(sent(body).hashOf(length)).as("%d bytes", length).isEqualTo(server.soFar());
                assertThat(reads).isEqualTo(offset > 0 && (block == 1 || block == 2) ? 1 : 0);
            }
        }
    }

    @Test
    void vouchesForNothingThatWasNotSent() throws Exception {
        assertThat(sent(body).hashOf(body.length + 1)).isNull();
        assertThatThrownBy(() -> sent(new byte[body.length]).hashOf(BLOCK_BYTES + 1))
                .hasMessageContaining("it gave other bytes");
    }
}
