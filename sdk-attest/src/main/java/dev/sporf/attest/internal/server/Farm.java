package dev.sporf.attest.internal.server;

import dev.sporf.attest.internal.ledger.Peers;
import dev.sporf.attest.internal.ledger.Publisher;
import dev.sporf.attest.internal.node.Faults;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A node's two ties to its farm: what it tells the others, and what it answers for them. */
record Farm(Publisher publisher, Peers peers) implements AutoCloseable {
    /** Null if the settings name no store. */
    static @Nullable Farm join(ProverSettings settings, Faults faults) {
        URI store = settings.store();
        if (store == null) {
            return null;
        }
        try {
            return new Farm(
                    new Publisher(store, settings.proofLifetime(), faults),
                    new Peers(store, settings.proofLifetime(), settings.proofBytes() / 2, settings.patience()));
        } catch (NoClassDefFoundError e) {
            throw new IllegalArgumentException("store: add the dependency redis.clients:jedis to use it", e);
        }
    }

    @Override
    public void close() {
        publisher.close();
        peers.close();
    }
}
