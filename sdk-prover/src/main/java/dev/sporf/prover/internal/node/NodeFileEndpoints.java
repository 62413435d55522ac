package dev.sporf.prover.internal.node;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code log/NODE/BOOT/KIND} and {@code certificate/NODE}. */
public final class NodeFileEndpoints implements AutoCloseable {
    private static final Pattern LOG = Pattern.compile("([^/]+)/([^/]+)/(ima|app)");
    private static final Pattern FROM = Pattern.compile("from=([0-9]{1,9})");
    private static final int MAX_PACKED = 16;

    private record Packed(byte[] plain, byte[] gzip) {}

    private final NodeFileSource nodeFiles;
    private final EndpointPool pool = new EndpointPool("logs", 2);

    /** Every new client asks for the same whole logs, so the last of each is kept compressed. */
    private final Map<String, Packed> wholeLogs = new ConcurrentHashMap<>();

    public NodeFileEndpoints(NodeFileSource nodeFiles) {
        this.nodeFiles = nodeFiles;
    }

    public CompletableFuture<EndpointReply> log(String name, @Nullable String query, boolean acceptsGzip) {
        Matcher parts = LOG.matcher(name);
        Matcher from = FROM.matcher(query == null ? "from=0" : query);
        if (!parts.matches() || !from.matches()) {
            throw new FormatException("a log is at log/NODE/BOOT/ima?from=N or log/NODE/BOOT/app?from=N");
        }
        Id node = Id.parse(parts.group(1), Id.NODE_LENGTH, "the node");
        Id boot = Id.parse(parts.group(2), Id.BOOT_LENGTH, "the boot");
        LogKind kind = LogKind.valueOf(parts.group(3).toUpperCase(Locale.ROOT));
        int fromEntry = Integer.parseInt(from.group(1));
        return pool.submit(() -> {
            Optional<byte[]> log = nodeFiles.log(node, boot, kind, fromEntry);
            if (log.isEmpty()) {
                return EndpointReply.error(404, "no such log");
            }
            if (!acceptsGzip) {
                return EndpointReply.binary(log.get());
            }
            byte[] body = fromEntry == 0 ? gzipWhole(name, log.get()) : EndpointReply.gzip(log.get());
            return EndpointReply.binary(body).with("Content-Encoding", "gzip");
        });
    }

    public CompletableFuture<EndpointReply> certificate(String name) {
        Id node = Id.parse(name, Id.NODE_LENGTH, "the node");
        return pool.submit(() -> nodeFiles
                .certificate(node)
                .map(certificate -> EndpointReply.of(200, "application/json", certificate))
                .orElseGet(() -> EndpointReply.error(404, "no such certificate")));
    }

    @Override
    public void close() {
        pool.close();
    }

    private byte[] gzipWhole(String name, byte[] log) throws IOException {
        Packed packed = wholeLogs.get(name);
        if (packed == null || !Arrays.equals(packed.plain, log)) {
            if (wholeLogs.size() >= MAX_PACKED) {
                wholeLogs.clear();
            }
            packed = new Packed(log, EndpointReply.gzip(log));
            wholeLogs.put(name, packed);
        }
        return packed.gzip;
    }
}
