package dev.sporf.share.internal.origin;

import dev.sporf.KeyId;
import dev.sporf.share.internal.http.Addresses;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Peer;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One object's providers. Each holds its place by a lease, and newcomers never push one out. Thread-safe. */
final class ProviderList {
    static final Duration LEASE = Duration.ofSeconds(90);
    static final int MAX_PROVIDERS = 256;
    static final int MAX_PER_NETWORK = 8;

    private record Lease(Peer peer, byte[] token, long since) {}

    private final LongSupplier nanoTime;
    private final List<Lease> leases = new ArrayList<>();

    ProviderList(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Lists a provider that has been confirmed at its address, in place of any other there. */
    synchronized void add(Peer peer, byte[] token) throws Failure {
        expire();
        leases.removeIf(lease -> lease.peer.url().equals(peer.url()));
        if (leases.size() == MAX_PROVIDERS) {
            throw Failure.Code.BUSY.because("this object has " + MAX_PROVIDERS + " providers already");
        }
        String network = network(peer);
        if (leases.stream().filter(lease -> network(lease.peer).equals(network)).count() == MAX_PER_NETWORK) {
            throw Failure.Code.BUSY.because("this address has " + MAX_PER_NETWORK + " providers already");
        }
        leases.add(new Lease(peer, token, nanoTime.getAsLong()));
    }

    /** Extends the lease that this very provider holds; false if it has none. */
    synchronized boolean renew(Peer peer, byte[] token) {
        expire();
        return leases.removeIf(lease -> lease.peer.equals(peer) && MessageDigest.isEqual(lease.token, token))
                && leases.add(new Lease(peer, token, nanoTime.getAsLong()));
    }

    synchronized void remove(InetAddress address, byte[] token) {
        leases.removeIf(lease -> lease.peer.address().equals(address) && MessageDigest.isEqual(lease.token, token));
    }

    /** A random choice for an offer, without the client itself. */
    synchronized List<Peer> sample(@Nullable KeyId client) {
        expire();
        Collections.shuffle(leases);
        return leases.stream()
                .map(Lease::peer)
                .filter(peer -> !peer.key().equals(client))
                .limit(Offer.MAX_PROVIDERS)
                .toList();
    }

    private void expire() {
        long now = nanoTime.getAsLong();
        leases.removeIf(lease -> now - lease.since > LEASE.toNanos());
    }

    static String network(Peer peer) {
        return Addresses.network(peer.address());
    }
}
