package dev.sporf.attest.internal.time;

import dev.sporf.attest.internal.node.Dossier;
import dev.sporf.attest.internal.node.Errands;
import dev.sporf.attest.internal.node.Faults;
import dev.sporf.attest.internal.node.Reply;
import dev.sporf.attest.internal.node.Threads;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.FormatException;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.Role;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A web server's supply of attested time. A thread of its own asks every second, and stays with one time server until
 * that fails. Nothing is verified here: clients appraise the time epoch under their own policy.
 */
public final class TimeFeed implements AutoCloseable {
    private static final String PART = "time-server";

    /** Clients accept an old time for a minute, and a balancer would take every node out at once for a failing one. */
    private static final Duration GRACE = Duration.ofSeconds(45);

    private record Reading(Epoch epoch, long received) {}

    private final List<TimeServerClient> servers;
    private final Faults faults;
    private final Runnable onRecovery;
    private final Mirror mirror = new Mirror();
    private final Errands relays = new Errands("time-relay", 8);
    private final Thread thread = Threads.every("time", Duration.ofSeconds(1), this::poll);
    private volatile int current;
    private volatile @Nullable Reading reading;
    private boolean failing;

    /** {@code onRecovery} runs when time comes in again after a failure. */
    public TimeFeed(List<URI> endpoints, Faults faults, Runnable onRecovery) {
        this.servers = endpoints.stream().map(TimeServerClient::new).toList();
        this.faults = faults;
        this.onRecovery = onRecovery;
    }

    /** Asks once before it returns. */
    public void start() {
        poll();
        thread.start();
    }

    /** The latest time epoch, however old; null if no time server has ever answered. */
    public @Nullable Epoch latest() {
        Reading last = reading;
        return last == null ? null : last.epoch;
    }

    /** The time server's clock, as near as this server knows it. */
    public long millis() {
        Reading last = reading;
        return last == null
                ? System.currentTimeMillis()
                : last.epoch.statement().time() + (System.nanoTime() - last.received) / 1_000_000;
    }

    public Dossier dossier() {
        return mirror;
    }

    /** Passes a client's nonce to the time server, so that a browser needs one origin. */
    public CompletableFuture<Reply> relay(String nonce) {
        String path = "time/" + Bytes.base64url(Bytes.fromBase64url(nonce, Leaves.NONCE_LENGTH, "the nonce"));
        return relays.submit(() -> Reply.binary(get(servers.get(current), path, 2 * Epoch.MAX_LENGTH)));
    }

    @Override
    public void close() {
        Threads.stop(thread);
        relays.close();
    }

    private void poll() {
        List<String> problems = new ArrayList<>();
        for (int i = 0; i < servers.size() && !thread.isInterrupted(); i++) {
            int candidate = (current + i) % servers.size();
            TimeServerClient server = servers.get(candidate);
            try {
                read(server);
                current = candidate;
                faults.clear(PART);
                if (failing) {
                    failing = false;
                    onRecovery.run();
                }
                return;
            } catch (IOException | FormatException e) {
                problems.add(server.endpoint().getHost() + ": " + e.getMessage());
            }
        }
        failing = true;
        String problem = "no time server answers, so proofs will go stale (" + String.join("; ", problems) + ")";
        Reading last = reading;
        if (last != null && System.nanoTime() - last.received < GRACE.toNanos()) {
            faults.warn(PART, problem);
        } else {
            faults.report(PART, problem);
        }
    }

    private void read(TimeServerClient server) throws IOException {
        Epoch epoch = Epoch.parse(get(server, "time", Epoch.MAX_LENGTH));
        long received = System.nanoTime();
        if (epoch.statement().role() != Role.TIME) {
            throw new IOException("it is not a time server");
        }
        mirror.update(epoch, server);
        reading = new Reading(epoch, received);
    }

    private static byte[] get(TimeServerClient server, String path, int maxBytes) throws IOException {
        return server.get(path, maxBytes).orElseThrow(() -> new IOException("it answered 404"));
    }
}
