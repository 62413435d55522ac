package dev.sporf.prover.internal.time;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.policy.NodeCertificate;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.prover.internal.node.NodeFileSource;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Copies of time servers' logs and certificates. A time epoch is used only once its logs are here, so clients can
 * appraise it even after that time server has stopped or rebooted. One thread updates it; any may read.
 */
final class Mirror implements NodeFileSource {
    private static final int MAX_BOOTS = 8;
    private static final long RENEWAL = Duration.ofMinutes(1).toNanos();

    private record Boot(Id node, Id id) {}

    private record Log(byte[] bytes, int entries) {
        static final Log NONE = new Log(new byte[0], 0);
    }

    private record Copy(Log ima, Log app, Optional<byte[]> certificate, long renewed) {}

    private final Map<Boot, Copy> copies = new ConcurrentHashMap<>();

    /** Fetches what the epoch covers and this mirror lacks. {@code now} is in nanoseconds. */
    void update(Epoch epoch, TimeServerClient server, long now) throws IOException {
        Run run = epoch.statement().run();
        Boot boot = new Boot(run.node(), run.boot());
        Copy held = copies.get(boot);
        if (held == null) {
            held = fetch(epoch, boot, server, certificate(boot, server), now);
        } else if (now - held.renewed >= RENEWAL) {
            // Nothing here is verified, so all is fetched afresh now and then: one bad answer must not last.
            Optional<byte[]> certificate = held.certificate;
            try {
                // The certificate first and apart: it expires, and is small enough to come when whole logs do not.
                certificate = certificate(boot, server);
                held = fetch(epoch, boot, server, certificate, now);
            } catch (IOException e) {
                // A server that is too busy to send whole logs may still have given a good time.
                held = new Copy(held.ima, held.app, certificate, now);
            }
            copies.put(boot, held);
        }
        copies.put(
                boot,
                new Copy(
                        extend(held.ima, epoch.imaEntries(), boot, LogKind.IMA, server),
                        extend(held.app, epoch.appEntries(), boot, LogKind.APP, server),
                        held.certificate,
                        held.renewed));
        if (copies.size() > MAX_BOOTS) {
            copies.entrySet().stream()
                    .min(Map.Entry.comparingByValue(Mirror::byAge))
                    .ifPresent(copies.entrySet()::remove);
        }
    }

    @Override
    public Optional<byte[]> log(Id node, Id boot, LogKind kind, int fromEntry) {
        return Optional.ofNullable(copies.get(new Boot(node, boot)))
                .map(copy -> kind == LogKind.IMA ? copy.ima : copy.app)
                .filter(log -> log.entries > 0)
                .map(log -> NodeFileSource.tail(log.bytes, fromEntry));
    }

    @Override
    public Optional<byte[]> certificate(Id node) {
        return copies.entrySet().stream()
                .filter(copy -> copy.getKey().node.equals(node))
                .map(Map.Entry::getValue)
                .max(Mirror::byAge)
                .flatMap(Copy::certificate);
    }

    private static Optional<byte[]> certificate(Boot boot, TimeServerClient server) throws IOException {
        return server.get("certificate/" + boot.node, NodeCertificate.MAX_BYTES);
    }

    private static Copy fetch(Epoch epoch, Boot boot, TimeServerClient server, Optional<byte[]> certificate, long now)
            throws IOException {
        return new Copy(
                extend(Log.NONE, epoch.imaEntries(), boot, LogKind.IMA, server),
                extend(Log.NONE, epoch.appEntries(), boot, LogKind.APP, server),
                certificate,
                now);
    }

    private static int byAge(Copy one, Copy other) {
        return Long.signum(one.renewed - other.renewed);
    }

    private static Log extend(Log held, int wanted, Boot boot, LogKind kind, TimeServerClient server)
            throws IOException {
        if (held.entries >= wanted) {
            return held;
        }
        String path = "log/" + boot.node + "/" + boot.id + "/" + kind.label() + "?from=" + held.entries;
        byte[] tail = server.get(path, LogParser.MAX_BYTES - held.bytes.length)
                .orElseThrow(() -> new IOException("it does not serve its own log"));
        return new Log(
                new ByteWriter().bytes(held.bytes).bytes(tail).toBytes(),
                held.entries + LogParser.parse(tail).size());
    }
}
