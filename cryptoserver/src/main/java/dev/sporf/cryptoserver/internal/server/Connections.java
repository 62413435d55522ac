package dev.sporf.cryptoserver.internal.server;

import dev.sporf.cryptoserver.internal.backend.Quota;
import io.grpc.Attributes;
import io.grpc.ServerTransportFilter;
import io.grpc.StatusRuntimeException;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Bounds the connections of each common name, listed or not. Thread-safe. */
final class Connections extends ServerTransportFilter {
    private static final System.Logger LOG = System.getLogger(Connections.class.getName());
    private static final Attributes.Key<String> CHARGED_TO = Attributes.Key.create("charged to");

    private final Quota open;

    Connections(int limit) {
        open = new Quota(limit, "connections");
    }

    /** If this throws, gRPC closes the connection. The client may hear only a reset, so the cause is logged. */
    @Override
    public Attributes transportReady(Attributes connection) {
        String client = Gate.commonName(connection).orElse("");
        try {
            open.take(client, 1);
        } catch (StatusRuntimeException full) {
            LOG.log(
                    Level.WARNING,
                    "a connection of {0} is refused: {1}",
                    client,
                    full.getStatus().getDescription());
            throw full;
        }
        return connection.toBuilder().set(CHARGED_TO, client).build();
    }

    /** A connection that never became ready has no attributes. */
    @Override
    public void transportTerminated(@Nullable Attributes connection) {
        String client = connection == null ? null : connection.get(CHARGED_TO);
        if (client != null) {
            open.add(client, -1);
        }
    }
}
