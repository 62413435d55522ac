package dev.sporf.attest;

import static dev.sporf.attest.testing.LiveSite.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.SigningKey;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.SignedDocument;
import dev.sporf.attest.testing.LiveSite;
import dev.sporf.attest.testing.Scenario;
import dev.sporf.attest.testing.TestStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.net.CookieManager;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.ObjIntConsumer;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the client does with a stream over time. conformance/streams.json has the verdicts on its bytes. */
@Timeout(120)
class VerifiedStreamTest extends StreamTestBase {
    @ParameterizedTest
    @EnumSource(names = {"SIGNED", "ATTESTED"})
    void deliversEachChunkWhileTheStreamIsOpen(Level level) throws Exception {
        try (VerifiedStream stream = open(level)) {
            assertThat(stream.statusCode()).isEqualTo(200);
            assertThat(stream.headers().firstValue("Content-Type")).contains("text/event-stream");
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);

            Feed feed = feed().send("one");
            assertThat(read(stream, 3)).isEqualTo("one");
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
            assertThat(stream.attestedBytes()).isEqualTo(3);

            feed.end("two");
            assertThat(read(stream, 9)).isEqualTo("two");
            assertThat(stream.body().read()).isEqualTo(-1);
        }
    }

    @Test
    void onlyASignedChunkComesBeforeItsQuote() throws Exception {
        try (VerifiedStream signed = open(Level.SIGNED);
                VerifiedStream attested = open(Level.ATTESTED)) {
            signed.awaitAttested();
            CountDownLatch quoted = holdProofs();
            feed().send("one");
            feed().send("one");
            Future<String> waiting = blocked(() -> read(attested, 3));
            assertThat(read(signed, 3)).isEqualTo("one");
            assertThat(signed.verdict().level()).isEqualTo(Level.SIGNED);
            assertThat(signed.attestedBytes()).isZero();
            assertThat(waiting).isNotDone();

            quoted.countDown();
            assertThat(waiting.get()).isEqualTo("one");
            // With no call that waits.
            while (signed.attestedBytes() < 3) {
                Thread.sleep(10);
            }
        }
    }

    @Test
    void anUnapprovedQuoteFailsACallerWhoWaitsOnASilentStream() throws Exception {
        try (VerifiedStream stream = open(Level.SIGNED)) {
            stream.awaitAttested();
            site.web.load(LogKind.APP, "/tmp/intruder");
            feed().send("one");
            assertThat(assertRejected(Cause.UNAPPROVED_SOFTWARE, () -> read(stream, 4))
                            .path())
                    .contains("/tmp/intruder");
            assertRejected(Cause.UNAPPROVED_SOFTWARE, () -> stream.body().read());
            assertThat(stream.attestedBytes()).isZero();
        }
    }

    @Test
    void soDoesTheQuoteOfItsHead() throws Exception {
        setUp = s -> s.betweenEpochs = () -> site.web.load(LogKind.APP, "/tmp/intruder");
        try (VerifiedStream stream = open(Level.SIGNED)) {
            assertRejected(Cause.UNAPPROVED_SOFTWARE, () -> read(stream, 1));
        }
    }

    @Test
    void aCutIsNeverAnEndOfFile() throws Exception {
        try (VerifiedStream stream = open(Level.SIGNED)) {
            feed().send("one").hangUp();
            assertThat(read(stream, 3)).isEqualTo("one");
            assertRejected(Cause.CUT_OFF, () -> stream.body().read());
            assertRejected(Cause.CUT_OFF, () -> stream.body().read());
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
        }
    }

    @Test
    void aRelayCannotHideAQuoteByKeepingAFrameBack() throws Exception {
        SporfClient client = client().build();
        client.send(site.get("/"), Level.ATTESTED);
        HttpRequest request = HttpRequest.newBuilder(site.url("/events"))
                .timeout(Duration.ofSeconds(3))
                .build();
        try (VerifiedStream stream = client.stream(request, Level.ATTESTED)) {
            Feed feed = feed().add("one");
            feed.server.frame("kept back", false);
            feed.quote().flush();
            assertRejected(Cause.CUT_OFF, () -> read(stream, 1));
        }
    }

    @Test
    void closingOrInterruptingWakesAReader() throws Exception {
        VerifiedStream stream = open(Level.ATTESTED);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> read(stream, 1)).isInstanceOf(InterruptedIOException.class);
        assertThat(Thread.interrupted()).isTrue();

        Future<String> waiting = blocked(() -> read(stream, 1));
        stream.close();
        assertThatThrownBy(waiting::get).cause().isInstanceOf(IOException.class).hasMessage("the stream is closed");
    }

    @Test
    void outlivesSilencesAndLimitsThatAreForWholeBodies() throws Exception {
        try (VerifiedStream stream = client().maxBodyBytes(1).build().stream(site.get("/events"), Level.SIGNED)) {
            Feed feed = feed();
            for (int day = 0; day < 3; day++) {
                clock.advance(Duration.ofDays(1));
                feed.server.time = clock.millis() / 1000;
                feed.server.epoch = feed.server.heartbeat();
                feed.send("one");
                assertThat(read(stream, 3)).isEqualTo("one");
                assertThat(stream.awaitAttested().time()).isAfter(clock.instant());
            }
        }
    }

    @Test
    void followsThePolicyInForce(@TempDir Path serials) throws Exception {
        SigningKey releaseKey = SigningKey.generate();
        ObjIntConsumer<ObjectNode> publish = (policy, serial) -> {
            policy.put("name", "shop").put("serial", serial).put("expires", "2028-01-01T00:00:00Z");
            byte[] document = SignedDocument.POLICY.sign(policy.toString().getBytes(UTF_8), releaseKey);
            site.endpoint("policy", exchange -> reply(exchange, 200, document));
        };
        ObjectNode first = site.policyJson();
        publish.accept(first, 1);
        FetchedPolicy pinned =
                FetchedPolicy.of(site.url(Scenario.ENDPOINT + "policy"), releaseKey.verifyingKey(), "shop", serials);
        SporfClient client =
                SporfClient.builder(pinned).httpClient(HTTP).clock(clock).build();
        try (VerifiedStream stream = client.stream(site.get("/events"), Level.ATTESTED)) {
            clock.advance(Duration.ofSeconds(5));
            site.web.load(LogKind.APP, "/opt/release-2.jar");
            publish.accept(site.policyJson(), 2);
            Feed feed = feed().send("one");
            assertThat(read(stream, 3)).isEqualTo("one");

            publish.accept(first, 3);
            clock.advance(Duration.ofMinutes(10));
            feed.server.time = clock.millis() / 1000;
            feed.send("two");
            assertThat(assertRejected(Cause.UNAPPROVED_SOFTWARE, () -> read(stream, 3))
                            .path())
                    .contains("/opt/release-2.jar");
        }
    }

    @Test
    void aBacklogOfTheCallersOwnMakingIsNotStale() throws Exception {
        site.endpoint("time/", exchange -> reply(exchange, 404, new byte[0]));
        try (VerifiedStream stream = open(Level.SIGNED)) {
            Feed feed = feed();
            String chunk = "x".repeat(1 << 20);
            feed.add(chunk, chunk, chunk, chunk, chunk, chunk, chunk)
                    .quote()
                    .add("last")
                    .quote();
            Future<?> sent = inBackground(feed::flush);
            assertThat(stream.body().read()).isEqualTo('x');
            // The proof makes it read past its limit, so it then stops.
            stream.awaitAttested();
            clock.advance(Duration.ofHours(1));
            assertThat(read(stream, (7 << 20) + 3)).endsWith("xlast");
            sent.get();

            // Once it has caught up, a frame that was held back has no such excuse.
            feed.server.time = clock.millis() / 1000;
            feed.server.epoch = feed.server.heartbeat();
            feed.send("fresh");
            assertThat(read(stream, 5)).isEqualTo("fresh");
            stream.awaitAttested();
            clock.advance(Duration.ofMinutes(10));
            feed.send("late");
            assertRejected(Cause.STALE, () -> read(stream, 4));
        }
    }

    @Test
    void attestsMoreThanItReadsAheadUnderOneQuote() throws Exception {
        try (VerifiedStream stream = open(Level.ATTESTED)) {
            Feed feed = feed();
            for (int i = 0; i < 12; i++) {
                feed.add("x".repeat(1 << 20));
            }
            Future<?> sent = inBackground(() -> {
                feed.end("");
                return null;
            });
            assertThat(stream.body().transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo(12 << 20);
            sent.get();
            assertThat(site.requests("/proof")).hasSize(2);
        }
    }

    @Test
    void quotesDoNotAddUpWhileTheCallerReadsNothing() throws Exception {
        try (VerifiedStream stream = open(Level.SIGNED)) {
            Feed feed = feed();
            for (int i = 0; i < 10; i++) {
                feed.add("x".repeat(1 << 20));
            }
            Future<?> sent = inBackground(feed.quote().add("a", "b").quote()::flush);
            assertThat(stream.body().read()).isEqualTo('x');
            stream.awaitAttested();
            // Long enough for another follow-up.
            Thread.sleep(1200);
            assertThat(stream.attestedBytes()).isEqualTo(10 << 20);

            assertThat(read(stream, (10 << 20) + 1)).endsWith("xab");
            sent.get();
            while (stream.attestedBytes() < (10 << 20) + 2) {
                Thread.sleep(10);
            }
        }
    }

    @Test
    void keepsNothingThatTheCallerHasLetGo() throws Exception {
        try (VerifiedStream stream = open(Level.SIGNED)) {
            stream.awaitAttested();
            holdProofs();
            feed().send("data: 1\n\n", "data: 2\n\n", "data: 3\n\n");
            stream.nextEvent();
            WeakReference<Object> mark = new WeakReference<>(
                    ((StreamBody) stream.body()).current().place().mark());
            stream.nextEvent();
            while (mark.get() != null) {
                System.gc();
            }
            assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("3");
        }
    }

    @Test
    void manyStreamsShareRequestsForProofs() throws Exception {
        SporfClient client = client().build();
        List<VerifiedStream> streams = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            streams.add(client.stream(site.get("/events"), Level.ATTESTED));
        }
        site.seen.clear();
        CountDownLatch quoted = holdProofs();
        List<Future<String>> readers = new ArrayList<>();
        for (VerifiedStream stream : streams) {
            feed().end("one");
            readers.add(blocked(() -> read(stream, 4)));
        }
        quoted.countDown();
        for (Future<String> reader : readers) {
            assertThat(reader.get()).isEqualTo("one");
        }
        assertThat(site.requests("/proof")).hasSizeLessThan(20);
    }

    @Test
    void decodesGzipAsItArrives() throws Exception {
        try (VerifiedStream stream = client().build().stream(site.get("/events.gz"), Level.ATTESTED)) {
            Feed feed = feed();
            feed.wire = new GZIPOutputStream(feed.wire, true);
            feed.send("one");
            assertThat(read(stream, 3)).isEqualTo("one");
            feed.end("x".repeat(100_000));
            assertThat(stream.body().readAllBytes()).hasSize(100_000);
            assertThat(stream.unverifiedHeaders().firstValue("Content-Encoding"))
                    .isEmpty();
        }
    }

    @Test
    void followsRedirectsWithCookiesAndABody() throws Exception {
        site.page("/old", s -> {
            s.status = 307;
            s.fields.put("location", "/events");
            s.fields.put("set-cookie", "session=7");
        });
        HttpClient http =
                HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
        HttpRequest request = HttpRequest.newBuilder(site.url("/old"))
                .POST(BodyPublishers.ofString("a prompt"))
                .build();
        try (VerifiedStream stream = client().httpClient(http).build().stream(request, Level.SIGNED)) {
            stream.keepEvidence();
            feed().end("one");
            assertThat(read(stream, 4)).isEqualTo("one");
            assertThat(stream.uri()).isEqualTo(site.url("/events"));
            assertThat(site.requests("/events").get(0).headers().getFirst("Cookie"))
                    .isEqualTo("session=7");
            assertThat(stream.awaitAttested().uncovered()).isEmpty();

            Evidence evidence = Evidence.verify(stream.evidence(), site.policy());
            assertThat(evidence.requestBody().orElseThrow()).asString(UTF_8).isEqualTo("a prompt");
            assertThat(evidence.body()).asString(UTF_8).isEqualTo("one");
        }
    }

    @Test
    void aResponseThatIsNoStreamIsVerifiedWhole() throws Exception {
        try (VerifiedStream stream = client().build().stream(site.get("/"), Level.SIGNED)) {
            stream.keepEvidence();
            assertThat(read(stream, 99)).isEqualTo("order 7");
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.ATTESTED);
            assertThat(stream.attestedBytes()).isEqualTo(7);
            assertThat(Evidence.verify(stream.evidence(), site.policy()).body()).hasSize(7);
            assertThatThrownBy(stream::nextEvent).hasMessageContaining("\"text/plain\", not text/event-stream");
        }
        site.handlers.put("/changed", exchange -> {
            site.prove(exchange, s -> {});
            reply(exchange, 200, "order 8".getBytes(UTF_8));
        });
        assertRejected(Cause.BODY_CHANGED, () -> client().build().stream(site.get("/changed"), Level.SIGNED));
    }

    @Test
    void sendRefusesFramesThatItDidNotAskFor() {
        site.page("/", s -> s.streamField = TestStream.SERVER.field());
        assertRejected(Cause.MALFORMED, () -> client().build().send(site.get("/")));
    }

    @Test
    void reportOnlyGoesOnWithAFailedVerdict() throws Exception {
        SporfClient client = client().reportOnly().build();
        try (VerifiedStream stream = client.stream(site.get("/events"), Level.ATTESTED)) {
            Feed feed = feed().send("one");
            assertThat(read(stream, 3)).isEqualTo("one");
            assertThat(stream.verdict().level()).isEqualTo(Level.ATTESTED);
            feed.server.frame("dropped", false);
            feed.end("two");
            assertThat(read(stream, 9)).isEqualTo("two");
            assertThat(stream.verdict().failure().orElseThrow().reason()).isEqualTo(Cause.BODY_CHANGED);
            assertThat(stream.awaitAttested().level()).isEqualTo(Level.FAILED);
            assertThat(stream.attestedBytes()).isEqualTo(3);
        }

        site.handlers.put("/bare", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("one".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            LiveSite.hang();
        });
        try (VerifiedStream stream = client.stream(site.get("/bare"), Level.ATTESTED)) {
            assertThat(read(stream, 3)).isEqualTo("one");
            assertThat(stream.verdict().failure().orElseThrow().reason()).isEqualTo(Cause.NO_PROOF);
        }
        assertRejected(Cause.NO_PROOF, () -> client().build().stream(site.get("/bare"), Level.SIGNED));
    }

    private CountDownLatch holdProofs() {
        CountDownLatch quoted = new CountDownLatch(1);
        site.endpoint("proof", exchange -> {
            try {
                quoted.await();
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
            site.proofs(exchange);
        });
        return quoted;
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    /** Returns once the work sleeps, or has ended. */
    private static <T> Future<T> blocked(Callable<T> work) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task);
        thread.start();
        while (thread.getState() != Thread.State.TIMED_WAITING && !task.isDone()) {
            Thread.sleep(1);
        }
        return task;
    }
}
