package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.it.Case.Proof;
import jakarta.servlet.AsyncContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Responses that leave before their end. Each handler waits for the client to have read, so a held byte is a hang. */
class StreamingTest {
    private static final int MEBIBYTE = 1 << 20;

    private static TestSite site;

    /** One whose timer never fires, and with room for one large body. */
    private static TestSite patient;

    private final Semaphore clientHasRead = new Semaphore(0);

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        site = TestSite.filtered(scratch, Map.of());
        patient = TestSite.filtered(scratch, Map.of("hold-millis", "60000", "total-buffer-bytes", "300000"));
    }

    @AfterAll
    static void stop() throws Exception {
        site.stop();
        patient.stop();
    }

    @Test
    void flushedBytesLeaveDuringAPause() throws Exception {
        URI url = site.serve("pause", c -> {
            c.print("first ");
            c.response().flushBuffer();
            clientHasRead.acquire();
            c.print("second");
        });
        Client.Fetched fetched = readInTwoParts(url, "first ");
        assertThat(fetched.assertProved(Proof.FOLLOW_UP).text()).isEqualTo("first second");

        Client.Fetched cut = readInTwoParts(url, "first ").withBody("first ".getBytes(UTF_8));
        assertRejected(Cause.BODY_CHANGED, cut::verify);
    }

    @Test
    void flushedBytesLeaveWhileNoThreadServesTheRequest() throws Exception {
        URI url = site.serve("async-pause", c -> {
            AsyncContext context = c.request().startAsync();
            c.write("first ");
            c.response().getOutputStream().flush();
            c.elsewhere(() -> {
                clientHasRead.acquire();
                c.write("second");
                context.complete();
            });
        });
        assertThat(readInTwoParts(url, "first ").assertProved(Proof.FOLLOW_UP).text())
                .isEqualTo("first second");
    }

    @Test
    void aFullBufferLeavesDuringAPause() throws Exception {
        URI url = site.serve("overflow", c -> {
            c.write("x".repeat(100_000));
            clientHasRead.acquire();
        });
        assertThat(readInTwoParts(url, "xxx").assertProved(Proof.FOLLOW_UP).body())
                .hasSize(100_000);
    }

    @Test
    void theTimerAndTheApplicationMayMeetAtAnyMoment(@TempDir Path scratch) throws Exception {
        TestSite hasty = TestSite.filtered(scratch, Map.of("hold-millis", "1"));
        try {
            URI url = hasty.serve("race", c -> {
                for (int i = 0; i < Integer.parseInt(c.request().getQueryString()); i++) {
                    c.print("line " + i + "\n");
                    c.response().flushBuffer();
                    c.response().getHeaderNames();
                    LockSupport.parkNanos(200_000);
                }
            });
            List<Client.Fetched> responses = new ArrayList<>();
            for (int lines = 1; lines <= 60; lines++) {
                responses.add(hasty.client().get(URI.create(url + "?" + lines)));
                assertThat(responses.get(lines - 1).text()).hasLineCount(lines);
            }
            for (Client.Fetched response : responses) {
                response.assertProved(response.form());
            }
        } finally {
            hasty.stop();
        }
    }

    @Test
    void eachEventLeavesAtOnce() throws Exception {
        URI url = patient.serve("events", c -> {
            c.response().setContentType("text/event-stream");
            for (int i = 0; i < 3; i++) {
                c.print("data: " + i + "\n\n");
                c.response().getWriter().flush();
                clientHasRead.acquire();
            }
        });
        Client.Opened opened = assertTimeoutPreemptively(
                Duration.ofSeconds(50), () -> patient.client().open(Client.HTTP, "GET", url));
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < 3; i++) {
            all.append(opened.read(9));
            assertThat(all).endsWith("data: " + i + "\n\n");
            // An open stream holds up no other proof.
            patient.client().get(patient.serve("other", c -> c.write("other"))).assertProved(Proof.SIGNED);
            clientHasRead.release();
        }
        assertThat(opened.read(1)).isEmpty();
        opened.with(all.toString().getBytes(UTF_8)).assertProved(Proof.FOLLOW_UP);
    }

    @Test
    void aDisconnectReachesAStream() throws Exception {
        CompletableFuture<IOException> seen = new CompletableFuture<>();
        long unproved = site.filter().stats().unproved();
        disconnectFrom(site.serve("stream-disconnect", c -> {
            c.response().setContentType("text/event-stream");
            try {
                while (true) {
                    c.write("data: more\n\n");
                    c.response().flushBuffer();
                }
            } catch (IOException e) {
                seen.complete(e);
                throw e;
            }
        }));
        assertThat(seen.get()).isNotNull();
        Eventually.holds("it is counted", () -> site.filter().stats().unproved() > unproved);
    }

    @Test
    void aDisconnectReachesAWriter() throws Exception {
        CompletableFuture<Boolean> seen = new CompletableFuture<>();
        disconnectFrom(site.serve("writer-disconnect", c -> {
            PrintWriter writer = c.response().getWriter();
            while (!writer.checkError()) {
                writer.print("data: more\n\n");
            }
            seen.complete(writer.checkError());
        }));
        assertThat(seen.get()).isTrue();
    }

    @Test
    void checkErrorFlushesAndFindsNoErrorWhileTheClientReads() throws Exception {
        URI url = site.serve("check-error", c -> {
            c.print("first ");
            c.note(c.response().getWriter().checkError());
            clientHasRead.acquire();
            c.print("second");
            c.note(c.response().getWriter().checkError());
        });
        assertThat(readInTwoParts(url, "first ").assertProved(Proof.FOLLOW_UP).text())
                .isEqualTo("first second");
        assertThat(site.notes("check-error")).containsExactly("false", "false");
    }

    @Test
    void aFailureAfterAFlushBreaksTheResponseOff() {
        URI url = patient.serve("late-failure", c -> {
            c.write("first");
            c.response().flushBuffer();
            throw new IllegalArgumentException("on purpose");
        });
        assertThatIOException().isThrownBy(() -> Client.plain("GET", url));
    }

    @Test
    void buffersHaveACapInTotal() throws Exception {
        Case.Handler large = c -> c.write(Call.bytes(200_000));
        URI waiting = patient.serve("waiting", c -> {
            large.handle(c);
            clientHasRead.acquire();
        });
        URI other = patient.serve("large", large);
        CompletableFuture<?> first =
                Client.HTTP.sendAsync(Client.request("GET", waiting).build(), HttpResponse.BodyHandlers.discarding());
        Eventually.holds("the first is buffered", () -> patient.filter().stats().bufferedBytes() > 0);

        patient.client().get(other).assertProved(Proof.FOLLOW_UP);
        patient.client().get(patient.serve("small", c -> c.write("small"))).assertProved(Proof.SIGNED);

        clientHasRead.release();
        first.get();
        Eventually.holds("the room is free", () -> patient.filter().stats().bufferedBytes() == 0);
        patient.client().get(other).assertProved(Proof.SIGNED);
    }

    @Test
    void aDownloadLargerThanTheHeap() throws Exception {
        long length = 256L * MEBIBYTE;
        assertThat(Runtime.getRuntime().maxMemory()).isLessThan(length);
        download(length);
    }

    @Test
    @Tag("huge")
    void aDownloadOfThreeGigabytes() throws Exception {
        download(3L * 1024 * MEBIBYTE);
    }

    private static void download(long length) throws Exception {
        URI url = site.serve("download", c -> {
            c.response().setContentLengthLong(length);
            byte[] piece = Call.bytes(MEBIBYTE / 16);
            for (long sent = 0; sent < length; sent += piece.length) {
                c.write(piece);
            }
        });
        Client.Opened opened = site.client().open(Client.HTTP, "GET", url);
        assertThat(opened.response().headers().firstValueAsLong("Content-Length"))
                .hasValue(length);
        try (InputStream body = opened.response().body()) {
            assertThat(opened.request()
                            .verify(200, opened.response().headers().map(), body, Level.SIGNED)
                            .verdict()
                            .level())
                    .isEqualTo(Level.ATTESTED);
        }
    }

    private Client.Fetched readInTwoParts(URI url, String first) throws Exception {
        Client.Opened opened = site.client().open(Client.HTTP, "GET", url);
        assertThat(opened.read(first.length())).isEqualTo(first);
        clientHasRead.release();
        return opened.with((first + opened.read(MEBIBYTE)).getBytes(UTF_8));
    }

    private static void disconnectFrom(URI url) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort())) {
            socket.getOutputStream()
                    .write(("GET " + url.getPath() + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
            assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
        }
    }
}
