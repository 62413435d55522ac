package dev.sporf.attest.internal.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.memory.TooLargeException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Flow.Subscription;
import org.junit.jupiter.api.Test;

class TimedBodyTest {
    private static final int PIECE = 16 << 10;

    /** Gives all that is asked for at once. Each piece is filled with its number. */
    private static final class Source implements Subscription {
        final TimedBody body;
        final int pieces;
        int given;

        Source(int pieces, long maxBytes) {
            this.body = new TimedBody(() -> 1, maxBytes, maxBytes);
            this.pieces = pieces;
            body.onSubscribe(this);
        }

        @Override
        public void request(long count) {
            for (long i = 0; i < count && given < pieces; i++) {
                body.onNext(List.of(ByteBuffer.allocate(PIECE).putInt(0, given++)));
                if (given == pieces) {
                    body.onComplete();
                }
            }
        }

        @Override
        public void cancel() {}
    }

    @Test
    void aBodyIsAskedForOnePieceAheadAtFirstAndNeverForMoreThanSixteen() throws IOException {
        Source source = new Source(500, Long.MAX_VALUE);
        byte[] piece = new byte[PIECE];
        try (TimedBody body = source.body) {
            for (int read = 1; read <= source.pieces; read++) {
                assertThat(body.read(piece)).isEqualTo(PIECE);
                assertThat(ByteBuffer.wrap(piece).getInt()).isEqualTo(read - 1);
                assertThat(source.given - read).isLessThanOrEqualTo(read < 40 ? 1 : 16);
            }
            assertThat(body.read()).isEqualTo(-1);
        }
    }

    @Test
    void aBodyPastItsLimitIsRefusedBeforeMuchMoreIsAskedFor() {
        Source source = new Source(500, 100L * PIECE);
        try (TimedBody body = source.body) {
            assertThatThrownBy(() -> body.transferTo(OutputStream.nullOutputStream()))
                    .isInstanceOf(TooLargeException.class);
        }
        assertThat(source.given).isBetween(101, 117);
    }
}
