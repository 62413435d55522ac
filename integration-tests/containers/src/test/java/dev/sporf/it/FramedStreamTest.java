package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.net.http.HttpClient.Version.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.VerifiedStream;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that an application writes with blocking calls. */
class FramedStreamTest extends Streams {
    @ParameterizedTest
    @EnumSource
    void eachEventOfAWriterIsSignedAtOnceAndAttestedWhileTheStreamIsOpen(Version version) throws Exception {
        URI url = site.serve("events", c -> {
            c.response().setContentType(EVENTS);
            c.response().setHeader("Cache-Control", "public, max-age=60");
            for (int i = 0; i < 3; i++) {
                c.print("data: crème ");
                c.response().getWriter().flush();
                c.print(i + " \uD83C");
                c.print("\uDF74\n\n");
                c.response().getWriter().flush();
                clientHasRead.acquire();
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            assertThat(stream.headers().allValues("Cache-Control")).containsExactly("public, max-age=60");
            for (int i = 0; i < 3; i++) {
                assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("crème " + i + " 🍴");
                assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
                clientHasRead.release();
            }
            assertThat(stream.nextEvent()).isEmpty();
        }

        clientHasRead.release(3);
        HttpResponse<byte[]> visitor = Client.plain("GET", url);
        assertThat(visitor.body())
                .asString(UTF_8)
                .isEqualTo("data: crème 0 🍴\n\ndata: crème 1 🍴\n\ndata: crème 2 🍴\n\n");
        assertThat(visitor.headers().allValues("Cache-Control")).containsExactly("public, max-age=60");
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1, return", "HTTP_1_1, close", "HTTP_2, return", "HTTP_2, close"})
    void linesOfJsonDoNotWaitForTheHold(Version version, String ending) throws Exception {
        URI url = site.serve("lines", c -> {
            c.response().setContentType(NDJSON);
            c.write("{\"a\":1}\n{");
            c.response().flushBuffer();
            clientHasRead.acquire();
            c.write(Call.bytes(3_000_000));
            if (ending.equals("close")) {
                c.response().getOutputStream().close();
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            expect(stream, "{\"a\":1}\n{");
            assertEnds(stream, Call.bytes(3_000_000));
        }
    }

    @Test
    void anyOtherTypeBecomesAStreamAfterTheHoldAndFailsOnceTheNodeLoadsAnUnapprovedFile(@TempDir Path scratch)
            throws Exception {
        TestSite own = TestSite.filtered(scratch, Map.of());
        URI url = own.serve("tokens", c -> {
            for (String token : new String[] {"good", "evil"}) {
                c.print(token);
                c.response().flushBuffer();
                clientHasRead.acquire();
            }
        });
        try (VerifiedStream stream = client(own, HTTP_1_1).stream(get(url), Level.ATTESTED)) {
            assertThat(stream.body().readNBytes(4)).asString().isEqualTo("good");
            own.filter().measure(Files.writeString(scratch.resolve("plugin.jar"), "unapproved"));
            clientHasRead.release();
            assertRejected(Cause.UNAPPROVED_SOFTWARE, stream.body()::read);
        } finally {
            clientHasRead.release(2);
            own.stop();
        }
    }

    /** The first mode spends the head's key at once, and the second has none. */
    @ParameterizedTest
    @ValueSource(strings = {"sporf-one-time", "spork"})
    void aStreamOutlivesKeysAndEpochs(String mode, @TempDir Path scratch) throws Exception {
        TestSite own = TestSite.filtered(scratch, Map.of("mode", mode));
        URI url = own.serve("ticks", c -> {
            c.response().setContentType(NDJSON);
            for (int i = 0; i < 3; i++) {
                c.write(i + "\n");
                c.response().flushBuffer();
                clientHasRead.acquire();
            }
        });
        try (VerifiedStream stream = client(own, HTTP_1_1).stream(get(url), Level.ATTESTED)) {
            for (int i = 0; i < 3; i++) {
                expect(stream, i + "\n");
            }
            assertEnds(stream, "");
        } finally {
            own.stop();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamMayEndWithNoByteWritten(boolean takesWriter) throws Exception {
        URI url = site.serve("silent", c -> {
            c.response().setContentType(EVENTS);
            if (takesWriter) {
                c.response().getWriter();
            }
            c.response().flushBuffer();
            clientHasRead.acquire();
        });
        try (VerifiedStream stream = open(url)) {
            clientHasRead.release();
            assertEnds(stream, "");
        }
    }

    @Test
    void aWriterThatCannotCarryCheckpointsIsVerifiedAtItsEnd() throws Exception {
        URI url = site.serve("wide", c -> {
            c.response().setContentType(NDJSON + ";charset=UTF-16BE");
            c.print("é");
            c.response().flushBuffer();
        });
        try (VerifiedStream stream = open(url)) {
            assertEnds(stream, new byte[] {0, (byte) 0xE9});
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailureCutsTheStreamOff(Version version) throws Exception {
        URI url = site.serve("failure", c -> {
            c.request().setAttribute(TestSite.ERROR_PAGE, (Case.Handler) page -> page.write("Sorry.\n"));
            sendOne(c);
            clientHasRead.acquire();
            throw new IllegalArgumentException("on purpose");
        });
        try (VerifiedStream stream = open(url, version)) {
            expect(stream, "data: one\n\n");
            assertRejected(Cause.CUT_OFF, stream.body()::read);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTimeoutEndsTheStreamOnlyIfTheApplicationCompletesIt(boolean completes) throws Exception {
        URI url = site.serve("timeout", c -> {
            AsyncContext context = c.request().startAsync();
            // Jetty loses a timeout that fires before it has stored the timer's task, so this one is not shorter.
            context.setTimeout(250);
            if (completes) {
                context.addListener(new CompletesOnTimeout());
            }
            sendOne(c);
            clientHasRead.acquire();
        });
        try (VerifiedStream stream = open(url)) {
            expect(stream, "data: one\n\n");
            if (completes) {
                assertEnds(stream, "");
            } else {
                assertRejected(Cause.CUT_OFF, stream.body()::read);
            }
        }
    }

    @Test
    void aStalledClientDoesNotBlockTheEnd() throws Exception {
        CompletableFuture<AsyncContext> started = new CompletableFuture<>();
        AtomicLong sent = new AtomicLong();
        URI url = site.serve("stalled", c -> {
            AsyncContext context = c.request().startAsync();
            c.response().setContentType(NDJSON);
            c.elsewhere(() -> {
                started.complete(context);
                while (true) {
                    c.write(new byte[4000]);
                    c.response().flushBuffer();
                    sent.incrementAndGet();
                }
            });
        });
        try (VerifiedStream stream = open(url)) {
            for (long before = -1; before < 100 || before != sent.get(); Thread.sleep(200)) {
                before = sent.get();
            }
            // Less than either container's own patience with the write.
            assertTimeoutPreemptively(Duration.ofSeconds(25), started.get()::complete);
            assertThat(stream.body().readNBytes(4000)).isEqualTo(new byte[4000]);
        }
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1, true", "HTTP_1_1, false", "HTTP_2, true", "HTTP_2, false"})
    void aDisconnectReachesTheApplication(Version version, boolean takesWriter) throws Exception {
        CompletableFuture<Boolean> noticed = new CompletableFuture<>();
        URI url = site.serve("disconnect", c -> {
            c.response().setContentType(EVENTS);
            try {
                while (!takesWriter) {
                    sendOne(c);
                }
                while (!c.response().getWriter().checkError()) {
                    c.print("data: one\n\n");
                }
                noticed.complete(true);
            } catch (IOException e) {
                noticed.complete(!takesWriter);
            }
        });
        try (VerifiedStream stream = open(url, version)) {
            expect(stream, "data: one\n\n");
        }
        assertThat(noticed.get()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBodyThatIsReadAfterTheHeadIsCoveredFromThenOn(boolean isChanged) throws Exception {
        URI url = site.serve("upload", c -> {
            sendOne(c);
            clientHasRead.acquire();
            c.write("data: " + new String(c.request().getInputStream().readAllBytes(), UTF_8) + "\n\n");
        });
        try (TamperingRelay relay = new TamperingRelay(url.getPort())) {
            HttpRequest post = HttpRequest.newBuilder(isChanged ? relay.to(url) : url)
                    .POST(HttpRequest.BodyPublishers.ofString(UploadCases.MARK))
                    .build();
            try (VerifiedStream stream = client(site, HTTP_1_1).stream(post, Level.SIGNED)) {
                expect(stream, "data: one\n\n");
                if (isChanged) {
                    assertRejected(Cause.WRONG_REQUEST, stream.body()::read);
                } else {
                    assertEnds(stream, "data: " + UploadCases.MARK + "\n\n");
                    assertThat(stream.verdict().uncovered()).isEmpty();
                }
            }
        }
    }

    @Test
    void aLongStreamTakesConstantMemory() throws Exception {
        int events = Integer.getInteger("sporf.events", 200_000);
        byte[] thousand = "data:\n\n".repeat(1000).getBytes(UTF_8);
        URI url = site.serve("long", c -> {
            c.response().setContentType(EVENTS);
            for (int i = 0; i < events / 1000; i++) {
                c.write(thousand);
                c.response().flushBuffer();
            }
            clientHasRead.acquire();
        });
        try (VerifiedStream stream = open(url)) {
            long before = Heap.used();
            stream.body().skipNBytes(7L * events);
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
            assertThat(Heap.used() - before).as("half a hash for each event").isLessThan(16L * events);
            clientHasRead.release();
            assertEnds(stream, "");
        }
    }

    private static void sendOne(Call c) throws IOException {
        c.response().setContentType(EVENTS);
        c.write("data: one\n\n");
        c.response().flushBuffer();
    }

    private static final class CompletesOnTimeout implements AsyncListener {
        @Override
        public void onTimeout(AsyncEvent event) {
            event.getAsyncContext().complete();
        }

        @Override
        public void onComplete(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}
