package dev.sporf.share.internal.peer;

import dev.sporf.KeyId;
import dev.sporf.SigningKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Mailbox;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Peer;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;

/** One version of one object at its origin, as a client or a provider sees it. Thread-safe. */
public final class Remote {
    private static final int ATTEMPTS = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration MAX_WAIT = Duration.ofMinutes(30);

    /** A call to the origin. */
    interface Attempt<T> {
        T run() throws IOException;
    }

    private final ClientSettings settings;
    private final Link origin;
    private final Manifest manifest;
    private final byte[] id;
    private volatile Terms terms;
    private volatile long renewedAt = System.nanoTime();

    private Remote(ClientSettings settings, Link origin, Terms terms) {
        this.settings = settings;
        this.origin = origin;
        this.terms = terms;
        this.manifest = terms.offer().manifest();
        this.id = manifest.id();
    }

    /** Gets the first offer. The client names itself only if the origin asks. */
    public static Remote open(ClientSettings settings, URI url) throws IOException {
        Link open = new Link(settings.transport(), url, settings.origin().id(), null);
        SigningKey key = settings.identity();
        try {
            return open(settings, open);
        } catch (Failure e) {
            if (e.code != Failure.Code.UNAUTHENTICATED || key == null) {
                throw e;
            }
        }
        var identity = new Link.Identity(key, key.verifyingKey().id()::toBytes);
        return open(
                settings, new Link(settings.transport(), url, settings.origin().id(), identity));
    }

    private static Remote open(ClientSettings settings, Link origin) throws IOException {
        return new Remote(settings, origin, whenReady(() -> ask(settings, origin)));
    }

    private static Terms ask(ClientSettings settings, Link origin) throws IOException {
        Mailbox mailbox = new Mailbox(Secrets.random(Secrets.BYTES));
        byte[] buffer = new byte[Offer.MAX_BYTES];
        long askedAt = System.nanoTime();
        String path = origin.url().getPath();
        int length = origin.callUpTo(
                Op.OFFER, new ByteWriter().bytes(mailbox.address()).text(path), buffer, buffer.length);
        SigningKey key = settings.identity();
        KeyId client = key == null ? null : key.verifyingKey().id();
        return Terms.verified(Arrays.copyOf(buffer, length), settings.origin(), path, mailbox, client, askedAt);
    }

    /** Makes a call to the origin, and repeats it after a failure that may pass. */
    static <T> T patiently(Attempt<T> call) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return whenReady(call);
            } catch (Failure e) {
                if (!e.code.isPassing() || e.code.asksToWait() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
            ShareThreads.pause(FIRST_PAUSE.multipliedBy(1L << attempt));
        }
    }

    private static <T> T whenReady(Attempt<T> call) throws IOException {
        for (long start = System.nanoTime(); ; ShareThreads.pause(FIRST_PAUSE)) {
            try {
                return call.run();
            } catch (Failure e) {
                if (!e.code.asksToWait() || System.nanoTime() - start > MAX_WAIT.toNanos()) {
                    throw e;
                }
            }
        }
    }

    /** Renews the offer when it is time. If the origin is away, the old one stays. */
    void renewIfDue() throws IOException {
        try {
            if (isDue() && !renew()) {
                throw Failure.Code.CHANGED.because(manifest.name() + " has changed at the origin");
            }
        } catch (Failure e) {
            if (!e.code.isPassing()) {
                throw e;
            }
        }
    }

    boolean isDue() {
        return System.nanoTime() - renewedAt >= terms.life().toNanos();
    }

    /** Gets a new ticket and list of providers. False means that the origin has signed another object for this name. */
    boolean renew() throws IOException {
        try {
            Terms next = ask(settings, origin);
            boolean same = Arrays.equals(next.offer().manifest().id(), id);
            if (same) {
                terms = next;
            }
            return same;
        } finally {
            renewedAt = System.nanoTime();
        }
    }

    /** The blocks' hashes, checked against the signed root. */
    BlockHashes leaves() throws IOException {
        return BlockHashes.verified(
                manifest, patiently(() -> origin.call(Op.LEAVES, about(), manifest.blocks() * Secrets.BYTES)));
    }

    /** Starts the payload of a call about this object. */
    ByteWriter about() {
        return new ByteWriter().bytes(id);
    }

    Link linkTo(Peer provider) {
        var identity = manifest.restricted()
                ? new Link.Identity(identity(), () -> terms.offer().ticket())
                : null;
        return new Link(settings.transport(), provider.url(), provider.key(), identity);
    }

    /** The client's key, which every restricted object has needed. */
    SigningKey identity() {
        return Objects.requireNonNull(settings.identity());
    }

    Duration timeout() {
        return settings.transport().timeout();
    }

    Link origin() {
        return origin;
    }

    Terms terms() {
        return terms;
    }

    public Manifest manifest() {
        return manifest;
    }
}
