package dev.sporf.share.internal.origin;

import dev.sporf.VerifyingKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.http.Addresses;
import dev.sporf.share.internal.http.CallSender;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.In;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists providers. A provider chooses only its port: the address is the one that it called from, and
 * it must answer there with proof that it made the announcement. Thread-safe.
 */
final class Announcements {
    private static final int MAX_AT_ONCE = 8;

    private final CallSender transport = new CallSender(CallSender.newClient(), Duration.ofSeconds(3));

    /** The networks that are being called back. Each call holds a request's thread, and a silent port holds it long. */
    private final Set<String> calling = new HashSet<>();

    void announce(Catalog.Published object, String from, In in, @Nullable VerifyingKey caller) throws IOException {
        Peer peer = new Peer(address(from), in.u16(), in.keyId());
        byte[] token = in.end(in.bytes(Secrets.BYTES));
        if (caller != null && !caller.id().equals(peer.key())) {
            throw Failure.Code.DENIED.because("a provider announces its own key");
        }
        if (!peer.isReachableFrom(Peer.Scope.LOOPBACK)) {
            throw Failure.Code.DENIED.because("a provider needs a routable address and a port from " + Peer.MIN_PORT);
        }
        if (object.providers().renew(peer, token)) {
            return; // With no call back, so that newcomers cannot crowd out those who are listed.
        }
        String network = ProviderList.network(peer);
        startCall(network);
        try {
            if (!confirms(peer, object.id(), token)) {
                throw Failure.Code.DENIED.because("the origin cannot reach this provider at " + peer.url());
            }
        } finally {
            endCall(network);
        }
        object.providers().add(peer, token);
    }

    void withdraw(Catalog.Published object, String from, In in) throws Failure {
        object.providers().remove(address(from), in.end(in.bytes(Secrets.BYTES)));
    }

    private synchronized void startCall(String network) throws Failure {
        if (calling.size() == MAX_AT_ONCE) {
            throw Failure.Code.BUSY.because("too many providers are being confirmed");
        }
        if (!calling.add(network)) {
            throw Failure.Code.BUSY.because("another provider at this address is being confirmed");
        }
    }

    private synchronized void endCall(String network) {
        calling.remove(network);
    }

    private boolean confirms(Peer peer, byte[] objectId, byte[] token) throws IOException {
        byte[] nonce = Secrets.random(Secrets.BYTES);
        Link link = new Link(transport, peer.url(), peer.key(), null);
        try {
            byte[] answer =
                    link.call(Op.CONFIRM, new ByteWriter().bytes(objectId).bytes(nonce), Secrets.BYTES);
            return MessageDigest.isEqual(answer, Secrets.derive(token, "confirm", nonce));
        } catch (Failure e) {
            return false; // The cause would tell the caller what else listens there.
        }
    }

    private static InetAddress address(String text) throws Failure {
        return Addresses.parse(text)
                .orElseThrow(() -> Failure.Code.DENIED.because("the origin cannot tell this provider's address"));
    }
}
