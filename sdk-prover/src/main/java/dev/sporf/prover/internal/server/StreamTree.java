package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.stream.Chunk;
import dev.sporf.attest.internal.stream.Frame;
import dev.sporf.attest.internal.stream.Frontier;
import dev.sporf.attest.internal.stream.StreamKey;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.prover.internal.ledger.Ledger;
import dev.sporf.prover.internal.ledger.Position;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One stream's chunks, in memory that grows with the logarithm of their number. Not thread-safe.
 *
 * <p>The first frame of an epoch takes a slot in the ledger's open draft, and each frame overwrites that slot's leaf. The
 * ledger keeps no reference to the stream, so one that is idle, or has broken off, costs it nothing.
 */
public final class StreamTree {
    /** After so long with no frame, the client has had no reason to fetch an epoch, and its last may be stale. */
    private static final long IDLE_SECONDS = Duration.ofSeconds(40).toSeconds();

    /** What all of a node's streams share. */
    record Host(Ledger ledger, RecentEpochs epochs, LongSupplier millis, Runnable demandQuote) {}

    private final Host host;
    private final StreamKey key;
    private final byte[] head;
    private final byte[] salt;

    private Frontier chunks = Frontier.EMPTY;
    private Position.Slot slot = Position.DROPPED;
    private String position = "";
    private String received = "";
    private long lastTime;

    /** {@code head} is the hash of the signature base, and {@code salt} is that of the head's ticket. */
    StreamTree(Host host, byte[] secret, byte[] head, byte[] salt) {
        this.host = host;
        this.key = new StreamKey(secret, head);
        this.head = head;
        this.salt = salt;
        this.lastTime = host.millis.getAsLong() / 1000;
    }

    /** Enters a chunk for the next quote. {@code newlyReceived} is the value of {@code Sporf-Received} if it changed. */
    public Frame append(byte[] bytes, boolean end, @Nullable String newlyReceived) {
        long time = host.millis.getAsLong() / 1000;
        received = newlyReceived == null ? received : newlyReceived;
        Chunk chunk;
        Frontier grown;
        // The MAC covers the position, so a draft that is sealed meanwhile costs a second try.
        do {
            if (!host.ledger.mayOverwrite(slot)) {
                slot = host.ledger.reserve(salt);
                position = slot.toString();
            }
            chunk = new Chunk(key.mac(chunks.size(), time, end, position, received, bytes), time, end, bytes);
            grown = chunks.append(chunk.leaf());
        } while (!slot.equals(Position.DROPPED)
                && !host.ledger.overwrite(slot, Leaves.stream(salt, head, grown.size(), grown.root(), received)));
        chunks = grown;
        host.demandQuote.run();

        QuotedEpoch epoch = time - lastTime >= IDLE_SECONDS ? host.epochs.latest() : null;
        lastTime = time;
        return new Frame(
                chunk,
                position,
                newlyReceived,
                epoch == null ? null : epoch.epoch().toBytes());
    }
}
