package dev.sporf.share;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.share.ShareException.Reason;
import dev.sporf.share.internal.http.CallSender;
import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Op;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest extends Rig {
    @ParameterizedTest
    @EnumSource(Mode.class)
    void aClientProvidesWhatItGotAndTwoProvidersServeAtOnce(Mode mode) throws Exception {
        publish(mode);
        Download.Result first = client(alice)
                .build()
                .download(url, dir.resolve("first"))
                .keepEncrypted(dir.resolve("kept"))
                .run();
        assertThat(first.mode()).isEqualTo(mode);
        assertThat(first.sources()).containsOnlyKeys(url);
        assertThat(dir.resolve("first")).hasBinaryContent(content);

        List<Site> providers =
                List.of(provider(bob), provider(alice, first.providable().orElseThrow()));
        CountDownLatch allInFlight = new CountDownLatch(2 * WINDOW);
        for (Site provider : providers) {
            provider.meddle(mode == Mode.AIP ? Op.LOCKED_BLOCK : Op.BLOCK, (call, honest) -> {
                allInFlight.countDown();
                allInFlight.await();
                return honest;
            });
        }
        assertThat(get(carol).sources())
                .containsOnlyKeys(
                        providers.stream().map(site -> site.url(Provider.PATH)).toList());
        assertThat(dropped).isEmpty();
        assertThat(dir).isDirectoryNotContaining("glob:**.part");
    }

    @ParameterizedTest
    @EnumSource(names = {"I", "AIC", "AIP"})
    void emptyAndWholeBlockObjects(Mode mode) throws Exception {
        publish(mode);
        for (int size : new int[] {0, 1, BLOCK, 4096, 4097}) {
            Files.write(shared.resolve("data"), Arrays.copyOf(content, size));
            download(client(alice)).run();
            assertThat(out).hasBinaryContent(Arrays.copyOf(content, size));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 1})
    void aProviderOfShortOrAlteredOrLongBlocksIsDropped(int extraBytes) throws Exception {
        publish(Mode.I);
        provider(alice)
                .meddle(
                        Op.BLOCK,
                        (call, honest) -> extraBytes == 0
                                ? Site.flipped(honest)
                                : Arrays.copyOf(honest, honest.length + extraBytes));
        assertThat(get(bob).sources()).containsOnlyKeys(url);
        assertThat(dropped)
                .singleElement()
                .asString()
                .containsPattern(extraBytes == 0 ? "signed root" : "sent .* bytes");
    }

    @Test
    void anotherBlockOfTheSameObjectIsABadBlock() throws Exception {
        publish(Mode.I);
        provider(alice).meddle(Op.BLOCK, (call, honest) -> Arrays.copyOf(content, honest.length));
        Site honest = provider(bob);
        honest.meddle(Op.BLOCK, (call, block) -> {
            await(() -> !dropped.isEmpty());
            return block;
        });
        assertThat(get(carol).sources()).containsKey(honest.url(Provider.PATH)).doesNotContainKey(url);
    }

    @Test
    void aProviderThatStallsIsDropped() throws Exception {
        publish(Mode.I);
        CountDownLatch end = new CountDownLatch(1);
        provider(alice).meddle(Op.BLOCK, (call, honest) -> {
            end.await();
            return honest;
        });
        download(client(bob).timeout(Duration.ofSeconds(2))).run();
        end.countDown();
        assertThat(out).hasBinaryContent(content);
        assertThat(dropped).singleElement().asString().contains("stalled");
    }

    @Test
    void theOriginTakesOverTheBlockOfAProviderThatIsSlowButNeverStalls() throws Exception {
        byte[] large = Arrays.copyOf(content, 4 << 20);
        Files.write(shared.resolve("data"), large);
        publish(settings(Mode.I).blocks(large.length, 1));
        Site slow = provider(alice);
        slow.pace = Duration.ofMillis(400);
        assertThat(download(client(bob).timeout(Duration.ofSeconds(2))).run().sources())
                .containsOnlyKeys(url);
        assertThat(Arrays.equals(Files.readAllBytes(out), large)).isTrue();
        assertThat(slow.calls(Op.BLOCK)).isNotEmpty();
    }

    @Test
    void aServerThatDripsHasStalled() throws Exception {
        CountDownLatch end = new CountDownLatch(1);
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(
                new ServletHolder(new HttpServlet() {
                    @Override
                    protected void service(HttpServletRequest request, HttpServletResponse response)
                            throws IOException {
                        while (end.getCount() > 0) {
                            response.getOutputStream().write(0);
                            response.flushBuffer();
                            ShareThreads.pause(Duration.ofMillis(20));
                        }
                    }
                }),
                "/*");
        server.setHandler(context);
        server.start();
        try {
            CallSender impatient = new CallSender(HTTP, Duration.ofMillis(500));
            assertFails(
                    () -> impatient.post(server.getURI(), new byte[1], 1 << 20), Failure.Code.UNAVAILABLE, "stalled");
        } finally {
            end.countDown();
            server.stop();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"I", "AIC"})
    void resumesAcrossARestartAndVerifiesThePartAgain(Mode mode) throws Exception {
        publish(settings(mode).blocks(BLOCK, 1));
        Files.writeString(out, "earlier");
        Download interrupted = download(client(alice)).listener((verified, total) -> {
            if (verified >= 5 * BLOCK) {
                Thread.currentThread().interrupt();
            }
        });
        assertThatThrownBy(interrupted::run).isInstanceOf(InterruptedIOException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(out).hasContent("earlier");

        Path part = dir.resolve("out.part");
        byte[] kept = Arrays.copyOf(Files.readAllBytes(part), 5 * BLOCK);
        assertThat(Arrays.equals(kept, Arrays.copyOf(content, kept.length))).isEqualTo(mode == Mode.I);
        Files.write(part, Arrays.copyOf(Site.flipped(kept), 2 * SIZE));

        publish(settings(mode).blocks(BLOCK, 1));
        List<Long> progress = new ArrayList<>();
        download(client(alice))
                .listener((verified, total) -> progress.add(verified))
                .run();
        assertThat(out).hasBinaryContent(content);
        assertThat(progress).startsWith(4L * BLOCK).isSorted().hasSize(10);
        assertThat(origin.calls(Op.BLOCK)).hasSize(9);
        assertThat(part).doesNotExist();
    }

    @Test
    void aPartFileThatIsALinkOrInUseIsLeftAlone() throws Exception {
        publish(Mode.I);
        Path other = Files.writeString(dir.resolve("other"), "mine");
        Path part = Files.createSymbolicLink(dir.resolve("out.part"), other);
        assertThatThrownBy(() -> get(alice)).hasMessageContaining("is a link");
        assertThat(other).hasContent("mine");
        Files.delete(part);
        try (FileChannel busy = FileChannel.open(part, CREATE, WRITE)) {
            assertThat(busy.tryLock()).isNotNull();
            assertThatThrownBy(() -> get(alice)).hasMessageContaining("another download");
        }
    }

    @Test
    void aPartFileThatWasReplacedIsNotPublished() throws Exception {
        publish(Mode.I);
        Path part = dir.resolve("out.part");
        Path other = Files.writeString(dir.resolve("other"), "unverified");
        Download download = download(client(alice)).listener((verified, total) -> {
            if (verified == total) {
                assertThat(other.toFile().renameTo(part.toFile())).isTrue();
            }
        });
        assertThatThrownBy(download::run).hasMessageContaining("replaced during the download");
        assertThat(out).doesNotExist();
        assertThat(part).hasContent("unverified");
    }

    @Test
    void plaintextThatAKilledRunLeftIsDeletedEvenIfTheNextFails() throws Exception {
        publish(Mode.AIC);
        Path left = Files.write(dir.resolve("out.sporf-plain"), content);
        assertFails(() -> get(stranger), Reason.DENIED, "may not have");
        assertThat(left).doesNotExist();
        get(alice);
        assertThat(left).doesNotExist();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(out)))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @CsvSource({"x, x", "x.part, x", "x, x.part", "x, x.sporf-plain", "x, link/x"})
    void theFileAndItsEncryptedFormMustNotOverwriteEachOther(String file, String kept) throws Exception {
        publish(Mode.AIC);
        Files.createSymbolicLink(dir.resolve("link"), dir);
        out = dir.resolve(file);
        assertThatThrownBy(download(client(alice)).keepEncrypted(dir.resolve(kept))::run)
                .hasMessageContaining("a file of its own");
    }

    @ParameterizedTest
    @CsvSource({"BLOCK, block", "LEAVES, block hashes"})
    void whatTheOriginItselfGetsWrongIsRejected(Op op, String cause) throws Exception {
        publish(Mode.I);
        origin.meddle(op, (call, honest) -> Site.flipped(honest));
        assertFails(() -> get(alice), Reason.BAD_BLOCK, cause);
        assertThat(out).doesNotExist();
    }

    @Test
    void anotherKeyIsRejected() throws Exception {
        publish(Mode.I);
        assertFails(
                download(ShareClient.builder(stranger.verifyingKey()))::run, Reason.BAD_SIGNATURE, "not signed by key");
    }

    @Test
    void anOfferCountsOnlyForItsOwnNameAndRequest() throws Exception {
        Files.write(Files.createDirectory(shared.resolve("sub")).resolve("data"), new byte[7]);
        publish(Mode.I);
        AtomicReference<byte[]> first = new AtomicReference<>();
        origin.meddle(Op.OFFER, (call, honest) -> first.updateAndGet(old -> old == null ? honest : old));
        get(alice);
        assertFails(() -> get(alice), Reason.WRONG_OBJECT, "another request");
        url = origin.url("/share/sub/data");
        assertFails(() -> get(alice), Reason.WRONG_OBJECT, "is for /share/data");
    }

    @Test
    void thePublicPathIsWhatIsSigned() throws Exception {
        publish(settings(Mode.I).publicPath("/elsewhere/"));
        assertFails(() -> get(alice), Reason.WRONG_OBJECT, "is for /elsewhere/data");
    }

    @Test
    void aFileThatChangesEndsItsDownloadsAndGetsANewKey() throws Exception {
        publish(Mode.AIC);
        byte[] oldKey = terms(alice).secret();
        origin.meddle(Op.LEAVES, (call, honest) -> {
            Files.write(shared.resolve("data"), new byte[5]);
            return honest;
        });
        assertFails(() -> get(alice), Reason.CHANGED, "has changed");
        origin.meddler = (call, honest) -> honest;
        download(client(alice)).run();
        assertThat(out).hasBinaryContent(new byte[5]);
        assertThat(terms(alice).secret()).isNotEqualTo(oldKey);
        assertThat(dir.resolve("state").toFile().list()).hasSize(3);
    }

    @Test
    void aProviderRefusesAFileThatIsNotTheObject() throws Exception {
        publish(Mode.I);
        Path file = Files.write(dir.resolve("wrong"), Site.flipped(content));
        assertFails(() -> provider(alice, file), Reason.WRONG_OBJECT, "is not data");
        assertThat(file).hasBinaryContent(Site.flipped(content));
    }

    @Test
    void badSettingsAreRefusedAtOnce() {
        HttpClient following = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();
        assertThatThrownBy(() -> client(alice).httpClient(following)).hasMessageContaining("redirects");
        assertThatThrownBy(() -> client(alice).build().download(dir.toUri(), out))
                .hasMessageContaining("not an http");
        assertThatThrownBy(() ->
                        client(alice).build().download(URI.create("http://127.0.0.1/" + "x".repeat(4096)), out))
                .hasMessageContaining("at most 4096");
        assertThatThrownBy(() -> settings(Mode.I).blocks(1023, 1)).hasMessageContaining("a block has");
        assertThatThrownBy(() -> settings(Mode.I).blocks(4 << 20, 5)).hasMessageContaining("a window has");
        assertThatThrownBy(settings(Mode.I).mode(Mode.I)::build).hasMessageContaining("open to everyone");
        assertThatThrownBy(Origin.builder(originKey, shared).mode(Mode.A)::build)
                .hasMessageContaining("needs clients");
        assertThatThrownBy(settings(Mode.AC).state(shared.resolve("state"))::build)
                .hasMessageContaining("must not be shared");
    }
}
