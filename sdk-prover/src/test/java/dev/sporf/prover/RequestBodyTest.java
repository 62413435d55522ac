package dev.sporf.prover;

import static dev.sporf.attest.internal.exchange.BodyHash.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.ReceivedBody.End;
import dev.sporf.attest.internal.wire.Exchange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RequestBodyTest {
    private static final byte[] SECRET = new byte[16];

    private static RequestBody body(long declared) {
        return new RequestBody(
                SECRET,
                new RequestHead(
                        "POST",
                        "http",
                        "a.example",
                        "/",
                        null,
                        name -> name.equals("Content-Length") && declared >= 0 ? List.of("" + declared) : null));
    }

    private static String zeros(int length, long declared, End end) {
        BodyHash hash = new BodyHash(BodyHash.salt(SECRET));
        hash.update(ByteBuffer.allocate(length));
        return new ReceivedBody(length, declared, end, hash.soFar()).toString();
    }

    @Test
    void theDeclaredLengthEndsABodyAndNothingMayFollow() {
        RequestBody body = body(5);
        assertThat(body.admit(ByteBuffer.allocate(4))).isTrue();
        assertThat(body.received()).isEqualTo(Exchange.LATE);
        assertThat(body.admit(ByteBuffer.allocate(1))).isTrue();

        assertThat(body.admit(ByteBuffer.allocate(1))).isFalse();
        assertThat(body.received()).isEqualTo(zeros(5, 5, End.WHOLE));
    }

    @Test
    void anEmptyBodyIsAbsentUnlessMoreWasDeclared() {
        RequestBody empty = body(-1);
        RequestBody cut = body(5);
        empty.end();
        cut.end();

        assertThat(empty.received()).isNull();
        assertThat(cut.received()).isEqualTo(zeros(0, 5, End.BROKEN));
    }

    @Test
    void readingOnAnEndlessBodyStopsAtABlocksEnd() {
        RequestBody body = body(-1);
        body.admit(ByteBuffer.allocate(7));
        body.readOn(
                sink -> {
                    sink.accept(ByteBuffer.allocate(8 * BLOCK_BYTES + 100));
                    return 8 * BLOCK_BYTES + 100;
                },
                true);
        body.stop();

        assertThat(body.received()).isEqualTo(zeros(8 * BLOCK_BYTES, -1, End.UNREAD));
    }

    @Test
    void aClientThatStallsIsPolledSeldom() {
        AtomicInteger polls = new AtomicInteger();
        body(5).readOn(
                        sink -> {
                            polls.incrementAndGet();
                            return 0;
                        },
                        true);

        assertThat(polls).hasValueBetween(1, 100);
    }

    @Test
    void anApplicationThatReadsAfterTheProofGetsAFaultAndNoShortBody() throws IOException {
        RequestBody body = body(-1);
        InputStream watched = body.watch(new ByteArrayInputStream(new byte[5]));
        assertThat(watched.read()).isZero();
        watched.close();

        assertThat(body.received()).isEqualTo(zeros(5, -1, End.WHOLE));
        assertThatIOException().isThrownBy(watched::read);
    }
}
