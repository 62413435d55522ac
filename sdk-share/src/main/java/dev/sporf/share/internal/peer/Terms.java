package dev.sporf.share.internal.peer;

import dev.sporf.KeyId;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.crypto.Mailbox;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.wire.AccessTicket;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Signed;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An offer that has been verified.
 *
 * @param secret the content key, or this client's provider secret, or nothing
 * @param askedAt {@code System.nanoTime()} just before the offer was asked for
 * @param life how long until the offer should be renewed
 */
public record Terms(Offer offer, byte[] secret, long askedAt, Duration life) {
    private static final Duration MAX_LIFE = Duration.ofMinutes(1);

    /** Accepts only the origin's answer to this very request: this path, this nonce and this client. */
    public static Terms verified(
            byte[] signed, VerifyingKey origin, String path, Mailbox mailbox, @Nullable KeyId client, long askedAt)
            throws Failure {
        Offer offer = Offer.parse(Signed.parse("offer", signed).verified(Signed.Kind.OFFER, origin));
        Manifest manifest = offer.manifest();
        require(offer.path().equals(path), "is for " + offer.path() + ", not " + path);
        require(path.endsWith("/" + manifest.name()) && manifest.origin().equals(origin.id()), "is for another object");
        require(Arrays.equals(offer.nonce(), mailbox.address()), "answers another request");
        if (!manifest.restricted()) {
            return new Terms(offer, new byte[0], askedAt, MAX_LIFE);
        }
        AccessTicket ticket = AccessTicket.verified(offer.ticket(), origin);
        require(
                ticket.holder().id().equals(client) && Arrays.equals(ticket.objectId(), manifest.id()),
                "holds another ticket than this client's");
        try {
            boolean sealed = manifest.proved() || offer.sealedSecret().length > 0;
            byte[] secret = sealed ? mailbox.open(manifest.id(), offer.sealedSecret()) : new byte[0];
            require(!sealed || secret.length == Secrets.BYTES, "holds a secret of the wrong length");
            long life = Math.min(MAX_LIFE.toMillis(), Math.max(100, (ticket.expires() - offer.time()) / 3));
            return new Terms(offer, secret, askedAt, Duration.ofMillis(life));
        } catch (GeneralSecurityException e) {
            throw Failure.Code.MALFORMED.because("malformed offer: " + e.getMessage(), e);
        }
    }

    /** The origin's clock now, or a little later. A delayed offer can only make tickets expire sooner. */
    long originTime() {
        return offer.time() + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAt);
    }

    private static void require(boolean condition, String otherwise) throws Failure {
        if (!condition) {
            throw Failure.Code.WRONG_OBJECT.because("the signed offer " + otherwise);
        }
    }
}
