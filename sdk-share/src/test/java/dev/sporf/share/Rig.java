package dev.sporf.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyId;
import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Mailbox;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.http.CallSender;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.peer.Terms;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Op;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** An origin with one object, its clients' keys, and any providers that a test adds. */
abstract class Rig {
    static final int BLOCK = 1024;
    static final int WINDOW = 3;
    static final int SIZE = 12 * BLOCK + 100;
    static final HttpClient HTTP = CallSender.newClient();
    static final CallSender TRANSPORT = new CallSender(HTTP, Duration.ofSeconds(30));

    final SigningKey originKey = SigningKey.generate();
    final SigningKey alice = SigningKey.generate();
    final SigningKey bob = SigningKey.generate();
    final SigningKey carol = SigningKey.generate();
    final SigningKey stranger = SigningKey.generate();
    final byte[] content = new byte[SIZE];
    final List<String> dropped = new CopyOnWriteArrayList<>();

    @TempDir
    Path dir;

    Path shared;
    Path out;
    Site origin;
    URI url;

    private final Deque<Site> sites = new ArrayDeque<>();

    @BeforeEach
    void createObject() throws IOException {
        new Random(1).nextBytes(content);
        shared = Files.createDirectory(dir.resolve("shared"));
        out = dir.resolve("out");
        Files.write(shared.resolve("data"), content);
    }

    @AfterEach
    void stop() {
        sites.forEach(Site::close);
    }

    Origin.Builder settings(Mode mode) {
        return Origin.builder(originKey, shared)
                .modes(name -> mode)
                .clients(KeyRing.of(alice.verifyingKey(), bob.verifyingKey(), carol.verifyingKey()))
                .state(dir.resolve("state"))
                .blocks(BLOCK, WINDOW);
    }

    void publish(Mode mode) throws IOException {
        publish(settings(mode));
    }

    /** Starts the origin, or restarts it at the same address. */
    void publish(Origin.Builder settings) throws IOException {
        if (origin != null) {
            origin.close();
        }
        origin = new Site(settings.build(), "/share/*", origin == null ? 0 : origin.port);
        sites.addLast(origin);
        url = origin.url("/share/data");
    }

    ShareClient.Builder client(SigningKey key) {
        return ShareClient.builder(originKey.verifyingKey())
                .identity(key)
                .httpClient(HTTP)
                .timeout(TRANSPORT.timeout());
    }

    Site provider(SigningKey key) throws IOException {
        return provider(key, dir.resolve("copy-" + sites.size()));
    }

    Site provider(SigningKey key, Path file) throws IOException {
        Provider provider = new Provider(client(key).build());
        Site site = new Site(provider, Provider.PATH, 0);
        sites.addFirst(site);
        provider.provide(url, file, site.port);
        return site;
    }

    Download download(ShareClient.Builder client) {
        return client.build().download(url, out).listener(new DownloadListener() {
            @Override
            public void progress(long verifiedBytes, long totalBytes) {}

            @Override
            public void dropped(URI provider, String cause) {
                dropped.add(cause);
            }
        });
    }

    /** Downloads the object, and checks it. */
    Download.Result get(SigningKey key) throws IOException {
        Download.Result result = download(client(key)).run();
        assertThat(out).hasBinaryContent(content);
        return result;
    }

    Map<KeyId, Long> credits() {
        return ((Origin) origin.servlet).credits();
    }

    static KeyId id(SigningKey key) {
        return key.verifyingKey().id();
    }

    /** For tests that speak the protocol themselves. */
    Link toOrigin(SigningKey key) {
        return new Link(TRANSPORT, url, id(originKey), new Link.Identity(key, id(key)::toBytes));
    }

    Link toProvider(Site site, SigningKey provider, SigningKey key, byte[] ticket) {
        return new Link(TRANSPORT, site.url(Provider.PATH), id(provider), new Link.Identity(key, () -> ticket));
    }

    Terms terms(SigningKey key) throws IOException {
        ((Origin) origin.servlet).prepare(url.getPath().substring("/share/".length()));
        Mailbox mailbox = new Mailbox(Secrets.random(32));
        byte[] buffer = new byte[Offer.MAX_BYTES];
        int length = toOrigin(key)
                .callUpTo(
                        Op.OFFER, new ByteWriter().bytes(mailbox.address()).text(url.getPath()), buffer, buffer.length);
        return Terms.verified(
                Arrays.copyOf(buffer, length), originKey.verifyingKey(), url.getPath(), mailbox, id(key), 0);
    }

    static ByteWriter about(Terms terms) {
        return new ByteWriter().bytes(terms.offer().manifest().id());
    }

    static void assertFails(org.assertj.core.api.ThrowableAssert.ThrowingCallable action, Object kind, String cause) {
        assertThatThrownBy(action)
                .hasMessageContaining(cause)
                .extracting(e -> e instanceof Failure failure ? failure.code : (Object) ((ShareException) e).reason())
                .isEqualTo(kind);
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(20);
        }
    }
}
