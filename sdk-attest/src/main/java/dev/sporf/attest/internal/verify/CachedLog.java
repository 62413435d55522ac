package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.verify.NodeFiles.LogName;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The fetching of one log. One fetch runs at a time, and those who waited for it share its result, failure included.
 * A caller passes the {@link #moment} at which it had its quote: a fetch begun later holds all that the quote covers.
 */
final class CachedLog {
    private static final AtomicLong MOMENTS = new AtomicLong();

    private record Failure(NodeFiles source, long at, Rejection rejection) {}

    private final LogName name;
    private volatile Replay replay;
    private long lastFetch;
    private long lastFetchFromStart;
    private @Nullable Failure failure;

    CachedLog(LogName name) {
        this.name = name;
        this.replay = new Replay(name.kind());
    }

    static long moment() {
        return MOMENTS.incrementAndGet();
    }

    Replay current() {
        return replay;
    }

    /** Fetches only if fewer entries are held. The server may have fewer still. */
    Replay atLeast(int entries, NodeFiles source, long since) throws Rejection {
        Replay held = replay;
        if (held.size() >= entries) {
            return held;
        }
        synchronized (this) {
            return replay.size() >= entries || lastFetch > since ? replay : fetch(replay, source, since);
        }
    }

    synchronized Replay toEnd(NodeFiles source, long since) throws Rejection {
        try {
            return lastFetch > since ? replay : fetch(replay, source, since);
        } catch (Rejection e) {
            // The copy may be longer than the real log, in which case it could never be continued.
            forget();
            throw e;
        }
    }

    synchronized Replay afresh(NodeFiles source, long since) throws Rejection {
        return lastFetchFromStart > since ? replay : fetch(new Replay(name.kind()), source, since);
    }

    private Replay fetch(Replay into, NodeFiles source, long since) throws Rejection {
        if (failure != null && failure.at() > since && failure.source().equals(source)) {
            throw failure.rejection();
        }
        long start = moment();
        int from = into.size();
        try {
            into.append(source.log(name, from));
        } catch (Rejection e) {
            if (!Thread.currentThread().isInterrupted()) {
                failure = new Failure(source, moment(), e);
            }
            if (e.reason() == Reason.MALFORMED) {
                forget();
            }
            throw e;
        }
        replay = into;
        lastFetch = start;
        lastFetchFromStart = from == 0 ? start : lastFetchFromStart;
        return into;
    }

    private void forget() {
        replay = new Replay(name.kind());
        lastFetch = 0;
        lastFetchFromStart = 0;
    }
}
