package dev.sporf;

import dev.sporf.VerificationException.Reason;
import dev.sporf.internal.hash.BytesKey;
import dev.sporf.internal.hash.NodeHasher;
import dev.sporf.internal.hash.PathCache;
import dev.sporf.internal.threads.Faults;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Verifies one message at a time, of any scheme, with one public-key operation for each batch. Acceptance
 * means that a key which the ring trusts now signed exactly these bytes in this context. It does
 * not show when, or that the message is not a replay.
 *
 * <p>Thread-safe. Keep one: it remembers up to 2 MiB of good head signatures, which saves time and changes no
 * answer. It asks the ring for every message.
 */
public final class Verifier {
    private final KeyRing keys;
    final Context context;

    /** Heads, each with a signature that was found good. Its own monitor guards it. */
    private final RecentSet goodSeals = new RecentSet();

    /** What the last accepted message had in common with its batch. The next usually has the same. */
    private volatile @Nullable BatchClaim lastAccepted;

    /** Empty while a thread uses the cache. Another thread then makes its own. */
    private final AtomicReference<@Nullable PathCache> idlePaths = new AtomicReference<>();

    private Verifier(KeyRing keys, Context context) {
        this.keys = keys;
        this.context = context;
    }

    /**
     * Returns a verifier of signatures made in {@code context}.
     *
     * @throws IllegalArgumentException unless the context has 1 to 255 bytes of UTF-8
     */
    public static Verifier of(KeyRing keys, String context) {
        return new Verifier(Objects.requireNonNull(keys, "keys"), new Context(context));
    }

    /** Returns the key that signed {@code message}, or throws. */
    public VerifyingKey verify(byte[] message, byte[] signature) throws VerificationException {
        ParsedSignature parsed = new ParsedSignature(signature);
        return verify(parsed, parsed.leaf(message));
    }

    /** Verifies a message of any length in constant memory. The stream is left open. */
    public VerifyingKey verify(InputStream message, byte[] signature) throws VerificationException, IOException {
        ParsedSignature parsed = new ParsedSignature(signature);
        return verify(parsed, parsed.leaf(message));
    }

    private VerifyingKey verify(ParsedSignature signature, byte[] leaf) throws VerificationException {
        VerifyingKey key = trustedKey(signature.keyId());
        byte[] root = root(signature, leaf);
        BatchClaim accepted = lastAccepted;
        if (accepted == null || !accepted.isMadeBy(signature, root)) {
            boolean authentic = isAuthentic(key, signature.head(context, root), signature.headSignature());
            verdict(key, authentic, signature.spliceHolds(new NodeHasher(), root));
            lastAccepted = new BatchClaim(signature, root);
        }
        return key;
    }

    private byte[] root(ParsedSignature signature, byte[] leaf) {
        PathCache paths = idlePaths.getAndSet(null);
        if (paths == null) {
            paths = new PathCache(new NodeHasher());
        }
        byte[] root = signature.root(paths, leaf);
        idlePaths.setRelease(paths);
        return root;
    }

    /** A head names its key, so what was good for one message is good for the next. */
    private boolean isAuthentic(VerifyingKey key, byte[] head, byte[] headSignature) {
        BytesKey seal = BytesKey.concat(head, headSignature);
        synchronized (goodSeals) {
            if (goodSeals.contains(seal)) {
                return true;
            }
        }
        if (!key.accepts(head, headSignature)) {
            return false;
        }
        synchronized (goodSeals) {
            goodSeals.add(seal);
        }
        return true;
    }

    /**
     * Asks the ring. A key with another id is refused, so whether a head is authentic never depends
     * on the ring, and a queue may remember it while the ring changes.
     */
    VerifyingKey trustedKey(KeyId id) throws VerificationException {
        VerifyingKey key;
        boolean revoked;
        try {
            key = keys.find(id).orElse(null);
            revoked = key == null && keys.isRevoked(id);
        } catch (Throwable e) {
            throw new VerificationException(
                    Reason.KEY_RING_FAILED, "the key ring failed for key " + id + ": " + Faults.describe(e), e);
        }
        if (revoked) {
            throw new VerificationException(Reason.REVOKED_KEY, "revoked key " + id);
        }
        if (key == null || !key.id().equals(id)) {
            throw new VerificationException(Reason.UNKNOWN_KEY, "unknown key " + id);
        }
        return key;
    }

    /** The last steps, shared with the queue so that both give the same reason. */
    VerifyingKey verdict(VerifyingKey key, boolean authentic, boolean spliceHolds) throws VerificationException {
        if (!authentic) {
            throw new VerificationException(
                    Reason.BAD_SIGNATURE,
                    "bad signature: key " + key.id() + " did not sign this message in context \"" + context + "\"");
        }
        if (!spliceHolds) {
            throw new VerificationException(
                    Reason.INCONSISTENT_SPLICE, "inconsistent splice: its proof does not lead to the signed root");
        }
        return key;
    }
}
