package dev.sporf.attest.internal.ledger;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.node.Dossier;
import dev.sporf.attest.internal.node.Faults;
import dev.sporf.attest.internal.wire.ByteWriter;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Run;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the farm's store what other nodes need in order to answer for this one. A failure is reported and never stops
 * an epoch; afterwards all that is still kept here is written again, since the store may have lost it. Only the epoch
 * loop calls this.
 */
public final class Publisher implements AutoCloseable {
    private static final String PART = "store";
    private static final Duration DOSSIER_LIFETIME = Duration.ofMinutes(10);
    private static final long DOSSIER_RENEWAL = Duration.ofMinutes(1).toNanos();

    private record Extent(Run run, int imaEntries, int appEntries) {}

    private final Store store;
    private final Duration lifetime;
    private final Faults faults;
    private final Map<Extent, Long> dossiersSent = new HashMap<>();
    private long lastBatchSent;

    public Publisher(URI address, Duration lifetime, Faults faults) {
        this.store = new RedisStore(address);
        this.lifetime = lifetime;
        this.faults = faults;
    }

    /** Sends the logs behind an epoch and its time epoch, if they have grown. Call it before any client sees the epoch. */
    public void sendDossier(Epoch epoch, Dossier dossier) {
        long now = System.nanoTime();
        dossiersSent.values().removeIf(sent -> now - sent >= DOSSIER_RENEWAL);
        try {
            for (Epoch each = epoch; each != null; each = each.timeEpoch()) {
                Extent extent = new Extent(each.statement().run(), each.imaEntries(), each.appEntries());
                if (!dossiersSent.containsKey(extent)) {
                    sendDossier(extent.run, dossier);
                    dossiersSent.put(extent, now);
                }
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    /** Sends each newly shelved batch in one transaction. */
    public void sendBatches(Ledger ledger) {
        try {
            for (Ledger.Shelved shelved : ledger.shelvedAfter(lastBatchSent)) {
                store.put(values(shelved), lifetime);
                lastBatchSent = shelved.batch().number();
            }
            faults.clear(PART);
        } catch (IOException e) {
            fail(e);
        }
    }

    @Override
    public void close() {
        store.close();
    }

    private void sendDossier(Run run, Dossier dossier) throws IOException {
        for (LogKind kind : LogKind.values()) {
            Optional<byte[]> log = dossier.log(run.node(), run.boot(), kind, 0);
            if (log.isPresent()) {
                store.extend(StoreKeys.log(run.node(), run.boot(), kind), log.get(), DOSSIER_LIFETIME);
            }
        }
        Optional<byte[]> certificate = dossier.certificate(run.node());
        if (certificate.isPresent()) {
            store.put(Map.of(StoreKeys.certificate(run.node()), certificate.get()), DOSSIER_LIFETIME);
        }
    }

    private static Map<String, byte[]> values(Ledger.Shelved shelved) {
        Batch batch = shelved.batch();
        Run run = batch.epoch().statement().run();
        Map<String, byte[]> values = new HashMap<>();
        values.put(StoreKeys.latest(run), new ByteWriter().u64(batch.number()).toBytes());
        values.put(StoreKeys.batch(run, batch.number()), batch.toBytes());
        shelved.draft()
                .streams
                .forEach((stream, slot) -> values.put(
                        StoreKeys.stream(run, stream),
                        new ByteWriter().u64(slot.batch()).u32(slot.index()).toBytes()));
        return values;
    }

    private void fail(IOException cause) {
        dossiersSent.clear();
        lastBatchSent = 0;
        faults.warn(PART, Faults.because("other nodes cannot answer for this one", cause));
    }
}
