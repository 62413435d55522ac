package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.VerifiedStream;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient.Version;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that an application writes under a {@link WriteListener}. */
class NonBlockingStreamTest extends Streams {
    private static final byte[] PIECE = Call.bytes(50_000);

    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    private interface Callback {
        void run(ServletOutputStream out, AsyncContext context) throws IOException;
    }

    @ParameterizedTest
    @EnumSource
    void bytesThatAreNotFlushedDoNotDelayTheQuoteOfThoseThatAre(Version version) throws Exception {
        CompletableFuture<AsyncContext> idle = new CompletableFuture<>();
        AtomicInteger step = new AtomicInteger();
        URI url = serve((out, context) -> {
            while (!idle.isDone() && out.isReady()) {
                switch (step.getAndIncrement()) {
                    case 0 -> out.write("flushed".getBytes(UTF_8));
                    case 1 -> out.flush();
                    case 2 -> out.write("buffered".getBytes(UTF_8));
                    default -> idle.complete(context);
                }
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            expect(stream, "flushed");
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
            idle.get().complete();
            assertEnds(stream, "buffered");
        }
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1, false", "HTTP_1_1, true", "HTTP_2, false", "HTTP_2, true"})
    void theLastFrameWaitsForAContainerThatIsNotReady(Version version, boolean closes) throws Exception {
        CompletableFuture<Integer> written = new CompletableFuture<>();
        URI url = serve((out, context) -> {
            int pieces = 0;
            do {
                out.write(PIECE);
                pieces++;
            } while (out.isReady());
            if (closes) {
                out.close();
            }
            context.complete();
            assertThat(written.complete(pieces)).as("the first callback").isTrue();
        });
        try (VerifiedStream stream = open(url, version)) {
            for (int i = written.get(); i > 0; i--) {
                assertThat(stream.body().readNBytes(PIECE.length)).isEqualTo(PIECE);
            }
            assertEnds(stream, "");
        }
        assertThat(failure).isNotDone();
    }

    @ParameterizedTest
    @EnumSource
    void aListenerIsCalledAgainUntilItHasWrittenAll(Version version) throws Exception {
        int pieces = 300;
        AtomicInteger step = new AtomicInteger();
        URI url = serve((out, context) -> {
            while (out.isReady()) {
                int next = step.getAndIncrement();
                if (next == 2 * pieces) {
                    context.complete();
                    return;
                } else if (next % 2 == 0) {
                    out.write(PIECE);
                } else {
                    out.flush();
                }
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            for (int i = 0; i < pieces; i++) {
                assertThat(stream.body().readNBytes(PIECE.length)).isEqualTo(PIECE);
            }
            assertEnds(stream, "");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aListenerThatFailsGetsNoLastFrame(Version version) throws Exception {
        URI url = serve((out, context) -> {
            out.write("first".getBytes(UTF_8));
            out.flush();
            clientHasRead.acquireUninterruptibly();
            throw new IOException("on purpose");
        });
        try (VerifiedStream stream = open(url, version)) {
            expect(stream, "first");
            assertRejected(Cause.CUT_OFF, stream.body()::read);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDisconnectReachesTheListener(Version version) throws Exception {
        URI url = serve((out, context) -> {
            while (out.isReady()) {
                out.write(PIECE);
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            assertThat(stream.body().readNBytes(PIECE.length)).isEqualTo(PIECE);
        }
        assertThat(failure.get()).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStreamMayEndInADispatch(boolean isTheFirst) throws Exception {
        URI url = site.serve("dispatch", c -> {
            AsyncContext context = c.request().startAsync();
            c.write("only");
            listen(c.response(), context, (out, same) -> {
                if (!isTheFirst) {
                    c.dispatch(context, next -> {});
                }
            });
            if (isTheFirst) {
                context.complete();
            }
        });
        try (VerifiedStream stream = open(url)) {
            assertEnds(stream, "only");
        }
    }

    @Test
    void aDispatchThatEndsTheStreamWaitsForAContainerThatIsNotReady() throws Exception {
        endInADispatchWhileNotReady(Version.HTTP_1_1);
    }

    /** Tomcat resets such a stream, with or without the filter. */
    @Test
    @Tag("jetty")
    void aDispatchThatEndsTheStreamWaitsForTheWindowOfHttp2() throws Exception {
        endInADispatchWhileNotReady(Version.HTTP_2);
    }

    private void endInADispatchWhileNotReady(Version version) throws Exception {
        CompletableFuture<Integer> written = new CompletableFuture<>();
        AtomicInteger pieces = new AtomicInteger();
        URI url = serve((out, context) -> {
            if (pieces.get() > 0) {
                return;
            }
            do {
                out.write(PIECE);
                pieces.incrementAndGet();
            } while (out.isReady());
            context.getRequest().setAttribute(Call.NEXT, (Case.Handler) next -> written.complete(pieces.get()));
            context.dispatch();
        });
        try (VerifiedStream stream = open(url, version)) {
            for (int i = written.get(); i > 0; i--) {
                assertThat(stream.body().readNBytes(PIECE.length)).isEqualTo(PIECE);
            }
            assertEnds(stream, "");
        }
    }

    @ParameterizedTest
    @EnumSource
    void theHeadLeavesOnceItIsProvedSoThatAFailureBeforeAnyFlushIsACut(Version version) throws Exception {
        URI url = serve((out, context) -> {
            out.write("buffered".getBytes(UTF_8));
            clientHasRead.acquireUninterruptibly();
            throw new IOException("on purpose");
        });
        try (VerifiedStream stream = open(url, version)) {
            clientHasRead.release();
            assertRejected(Cause.CUT_OFF, stream.body()::read);
        } finally {
            clientHasRead.release();
        }
    }

    private URI serve(Callback callback) {
        return site.serve("listener", c -> {
            AsyncContext context = c.request().startAsync();
            context.setTimeout(0);
            listen(c.response(), context, callback);
        });
    }

    private void listen(ServletResponse response, AsyncContext context, Callback callback) throws IOException {
        ServletOutputStream out = response.getOutputStream();
        out.setWriteListener(new WriteListener() {
            @Override
            public void onWritePossible() throws IOException {
                callback.run(out, context);
            }

            @Override
            public void onError(Throwable cause) {
                failure.complete(cause);
                context.complete();
            }
        });
    }
}
