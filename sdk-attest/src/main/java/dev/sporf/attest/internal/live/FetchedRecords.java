package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.LogCopy;
import dev.sporf.attest.internal.check.Missing;
import dev.sporf.attest.internal.check.NodeRecords;
import dev.sporf.attest.internal.check.NodeRecords.Extent;
import dev.sporf.attest.internal.check.NodeRecords.LogName;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.wire.Id;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The records of one appraisal: what the cache holds, and what {@link #supply} has fetched. Each thing is fetched at most
 * once, so running the appraisal again after every fetch comes to an end. Not thread-safe.
 */
final class FetchedRecords implements NodeRecords {
    /** A check that reads these records. */
    @FunctionalInterface
    interface Check<T> {
        T run() throws Rejection, Missing;
    }

    private record Reading(LogName name, Extent extent) {}

    private final NodeCache cache;
    private final Endpoint server;
    private final BiConsumer<Id, byte[]> onCertificate;
    private final long since = CachedLog.moment();
    private final Map<Reading, LogCopy> logs = new LinkedHashMap<>();
    private final Map<Id, Optional<byte[]>> certificates = new HashMap<>();
    /** By reading or node. */
    private final Map<Object, Rejection> failures = new HashMap<>();

    /** Make this once the quote is at hand: any fetch that begins later holds all that the quote covers. */
    FetchedRecords(NodeCache cache, Endpoint server, BiConsumer<Id, byte[]> onCertificate) {
        this.cache = cache;
        this.server = server;
        this.onCertificate = onCertificate;
    }

    /** Runs the check, and again after each fetch of what it has found missing. */
    <T> T supply(Check<T> check) throws Rejection {
        while (true) {
            try {
                return check.run();
            } catch (Missing.Log missing) {
                fetchLog(missing);
            } catch (Missing missing) {
                fetchCertificate(((Missing.Certificate) missing).node);
            }
        }
    }

    /** The last copy that was fetched of each log. */
    Map<LogName, LogCopy> fetchedLogs() {
        Map<LogName, LogCopy> last = new HashMap<>();
        logs.forEach((reading, copy) -> last.put(reading.name(), copy));
        return last;
    }

    @Override
    public LogCopy log(LogName name, Extent extent, int hint) throws Rejection, Missing.Log {
        Reading reading = new Reading(name, extent);
        requireNoFailure(reading);
        LogCopy copy = logs.get(reading);
        if (copy != null) {
            return copy;
        }
        LogCopy held = cache.log(name).current();
        if (extent != Extent.HINTED || held.size() < hint) {
            throw new Missing.Log(name, extent, hint);
        }
        return held;
    }

    @Override
    public Optional<byte[]> certificate(Id node) throws Rejection, Missing.Certificate {
        requireNoFailure(node);
        Optional<byte[]> certificate = certificates.get(node);
        if (certificate == null) {
            throw new Missing.Certificate(node);
        }
        return certificate;
    }

    @Override
    public Optional<byte[]> heldCertificate(Id node) {
        return cache.certificate(node);
    }

    private void fetchLog(Missing.Log missing) {
        Reading reading = new Reading(missing.name, missing.extent);
        CachedLog log = cache.log(missing.name);
        try {
            logs.put(
                    reading,
                    switch (missing.extent) {
                        case HINTED -> log.atLeast(missing.hint, server, since);
                        case TO_END -> log.toEnd(server, since);
                        case AFRESH -> log.afresh(server, since);
                    });
            cache.trim();
        } catch (Rejection e) {
            failures.put(reading, e);
        }
    }

    private void fetchCertificate(Id node) {
        try {
            Optional<byte[]> certificate = server.certificate(node);
            certificates.put(node, certificate);
            certificate.ifPresent(document -> onCertificate.accept(node, document));
        } catch (Rejection e) {
            failures.put(node, e);
        }
    }

    private void requireNoFailure(Object key) throws Rejection {
        Rejection failure = failures.get(key);
        if (failure != null) {
            throw failure;
        }
    }
}
