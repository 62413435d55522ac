package dev.sporf.cryptoserver.internal.server;

import com.google.common.net.HostAndPort;
import dev.sporf.cryptoserver.internal.backend.Backend;
import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import dev.sporf.cryptoserver.internal.backend.HeldKey;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.Limits;
import dev.sporf.cryptoserver.internal.wire.TlsFiles;
import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.ServerCredentials;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A running cryptoserver. Thread-safe. */
public final class Server implements AutoCloseable {
    private static final int GRACE_SECONDS = 5;
    private static final int HANDSHAKE_SECONDS = 10;

    /** A silent peer is pinged after this long, and dropped after as long again, so a dead node frees its share. */
    private static final int SILENCE_SECONDS = 30;

    private final HealthStatusManager health = new HealthStatusManager();
    private final String host;
    private final Dispatcher dispatcher;
    private final io.grpc.Server grpc;

    /** Serves from the files in {@code directory}. A host or port that is given overrides theirs. */
    public static Server start(Path directory, @Nullable String host, @Nullable Integer port) throws IOException {
        return new Server(directory, host, port);
    }

    private Server(Path directory, @Nullable String host, @Nullable Integer port) throws IOException {
        Config config = Config.read(directory);
        Gate gate = new Gate(Rights.read(directory, config));
        ServerCredentials credentials = TlsFiles.in(directory, "server").forServer();
        List<Backend> backends = config.openBackends();
        Map<String, HeldKey> keys = config.openKeys(backends);
        this.host = Objects.requireNonNullElse(host, config.host());
        InetSocketAddress address = new InetSocketAddress(this.host, Objects.requireNonNullElse(port, config.port()));
        NettyServerBuilder builder = NettyServerBuilder.forAddress(address, credentials);

        dispatcher = new Dispatcher(backends, keys.values(), config.work(), this::report);
        report(true);
        OpenCalls calls = new OpenCalls(config.work().capacity());
        grpc = builder.directExecutor()
                .maxInboundMessageSize(Limits.REQUEST_BYTES)
                // Bytes are counted as they arrive, so none may stand for more.
                .decompressorRegistry(DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
                .handshakeTimeout(HANDSHAKE_SECONDS, TimeUnit.SECONDS)
                .keepAliveTime(SILENCE_SECONDS, TimeUnit.SECONDS)
                .keepAliveTimeout(SILENCE_SECONDS, TimeUnit.SECONDS)
                .addTransportFilter(new Connections(config.connections()))
                .addStreamTracerFactory(calls)
                // With one more, a client hears the refusal, where it would otherwise wait for a stream.
                .maxConcurrentCallsPerConnection(calls.limit + 1)
                .intercept(gate)
                .addService(FieldLimit.on(new Service(keys, dispatcher)))
                .addService(FieldLimit.on(health.getHealthService()))
                .addService(FieldLimit.on(ProtoReflectionServiceV1.newInstance()))
                .build();
        try {
            grpc.start();
        } catch (IOException e) {
            dispatcher.close();
            throw new IOException("cannot listen on " + address + ": " + e.getCause(), e);
        }
    }

    private void report(boolean serving) {
        ServingStatus status = serving ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
        health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
        health.setStatus(CryptoserverGrpc.SERVICE_NAME, status);
    }

    /** Returns HOST:PORT. */
    public String address() {
        return HostAndPort.fromParts(host, grpc.getPort()).toString();
    }

    void await() throws InterruptedException {
        grpc.awaitTermination();
    }

    /** Refuses new calls, gives the others five seconds, and fails what is left. */
    @Override
    public void close() {
        health.enterTerminalState();
        try {
            grpc.shutdown().awaitTermination(GRACE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        dispatcher.close();
        grpc.shutdownNow();
    }
}
