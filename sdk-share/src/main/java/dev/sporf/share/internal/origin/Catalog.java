package dev.sporf.share.internal.origin;

import dev.sporf.KeyId;
import dev.sporf.share.internal.disk.Stamp;
import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The current version of each object that has been asked for. Files are read in the background, once
 * however many ask, so that a large one holds no request's thread. Thread-safe.
 */
final class Catalog implements AutoCloseable {
    /** One version of an object. Its providers go when it does. */
    record Published(ObjectRecord record, byte[] id, ProviderList providers) {
        Manifest manifest() {
            return record.manifest();
        }
    }

    private record Entry(Stamp stamp, String mode, Future<Published> version) {}

    private final OriginSettings settings;
    private final Indexer indexer;
    private final ExecutorService workers = Executors.newFixedThreadPool(2, ShareThreads.named("index"));
    private final Map<String, Entry> entries = new HashMap<>();

    Catalog(OriginSettings settings) {
        this.settings = settings;
        this.indexer = new Indexer(settings.folder(), settings.state());
    }

    /** Returns the version that matches the file now, or {@code PREPARING} if that takes longer than the patience. */
    Published current(String name, String mode, Duration patience) throws IOException {
        Stamp stamp;
        try {
            stamp = settings.folder().stamp(name);
        } catch (Failure e) {
            forget(name);
            throw e;
        }
        Entry entry = entry(name, mode, stamp);
        try {
            Published version = entry.version.get(patience.toMillis(), TimeUnit.MILLISECONDS);
            if (entry.stamp.equals(stamp) && entry.mode.equals(mode)) {
                return version;
            }
            throw Failure.Code.PREPARING.because(name + " has changed, and will be read again");
        } catch (TimeoutException e) {
            throw Failure.Code.PREPARING.because(name + " is still being read");
        } catch (InterruptedException e) {
            throw ShareThreads.interrupted();
        } catch (ExecutionException e) {
            forget(name);
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }

    SeekableByteChannel open(Published object) throws IOException {
        return indexer.open(object.manifest());
    }

    /** An entry that is still being read is never replaced, so a name has one reader at a time. */
    private synchronized Entry entry(String name, String mode, Stamp stamp) throws Failure {
        Entry entry = entries.get(name);
        if (entry != null && (!entry.version.isDone() || (entry.stamp.equals(stamp) && entry.mode.equals(mode)))) {
            return entry;
        }
        KeyId origin = settings.key().verifyingKey().id();
        Manifest wanted =
                new Manifest(origin, name, mode, stamp.size(), settings.blockBytes(), settings.window(), new byte[0]);
        if (!wanted.fits()) {
            throw Failure.Code.NOT_FOUND.because(
                    name + " would have more than " + Manifest.MAX_BLOCKS + " blocks; use larger ones");
        }
        entry = new Entry(stamp, mode, workers.submit(() -> {
            ObjectRecord record = indexer.index(wanted, stamp);
            return new Published(record, record.manifest().id(), new ProviderList(System::nanoTime));
        }));
        entries.put(name, entry);
        return entry;
    }

    private synchronized void forget(String name) {
        entries.computeIfPresent(name, (unused, entry) -> entry.version.isDone() ? null : entry);
    }

    @Override
    public synchronized void close() {
        workers.shutdownNow();
        entries.values().forEach(entry -> entry.version.cancel(true));
    }
}
