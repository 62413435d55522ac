package dev.sporf.share.internal.peer;

import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Peer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a partial file from several providers at once, and from the origin when none is left or all are slow.
 *
 * <p>Each source gets a crew of threads, one for each block of the window, which take indices from one
 * queue, so a faster source does more. They report through a second queue to the thread that called
 * {@link #run}; that thread alone keeps the accounts, hires and dismisses crews, and calls the observer.
 */
final class Swarm implements AutoCloseable {
    private static final int MAX_AT_ONCE = 4;

    /** Bounds the time that an endless supply of bad providers can waste. */
    private static final int MAX_TRIED = 64;

    /** Timeouts without a block before the origin joins in. One would not let a stalled provider be replaced first. */
    private static final int TIMEOUTS_BEFORE_ORIGIN = 2;

    private static final long TICK_MILLIS = 100;
    private static final System.Logger LOG = System.getLogger(Swarm.class.getName());

    private sealed interface Report {}

    private record Stored(Crew crew, int index) implements Report {}

    private record Failed(Crew crew, Throwable cause) implements Report {}

    private final Remote remote;
    private final Manifest manifest;
    private final BlockHashes leaves;
    private final PartFile part;
    private final Transfer.Observer observer;
    private final Peer.Scope originScope;

    private final BlockingDeque<Integer> wanted = new LinkedBlockingDeque<>();
    private final BlockingQueue<Report> reports = new LinkedBlockingQueue<>();
    private final List<Crew> crews = new ArrayList<>();
    private final Set<URI> tried = new HashSet<>();
    private final Set<Integer> missing = ConcurrentHashMap.newKeySet();
    private long waitingSince;

    Swarm(Remote remote, BlockHashes leaves, PartFile part, Transfer.Observer observer) {
        this.remote = remote;
        this.manifest = remote.manifest();
        this.leaves = leaves;
        this.part = part;
        this.observer = observer;
        this.originScope = scopeOf(remote.origin().url());
    }

    /** Returns, once every block is in the file, how many bytes each source gave. */
    Map<URI, Long> run() throws IOException {
        BitSet present = part.verify(leaves);
        IntStream.range(0, manifest.blocks())
                .filter(index -> !present.get(index))
                .forEach(wanted::add);
        missing.addAll(wanted);
        long bytes = present.stream().mapToLong(manifest::length).sum();
        Map<URI, Long> sources = new LinkedHashMap<>();
        observer.progress(bytes, manifest.storedSize());
        waitingSince = System.nanoTime();
        while (bytes < manifest.storedSize()) {
            remote.renewIfDue();
            hire();
            Report report = nextReport();
            if (report instanceof Stored stored) {
                waitingSince = System.nanoTime();
                bytes += manifest.length(stored.index);
                sources.merge(stored.crew.source.url(), (long) manifest.length(stored.index), Long::sum);
                observer.progress(bytes, manifest.storedSize());
            } else if (report instanceof Failed failed && crews.contains(failed.crew)) {
                drop(failed.crew, failed.cause);
            }
        }
        close();
        return sources;
    }

    /** Tells the providers that the download is complete, so that they present their proofs at once. */
    void finish() {
        for (Crew crew : crews) {
            try {
                crew.source.finish();
            } catch (IOException e) {
                LOG.log(System.Logger.Level.DEBUG, "a provider missed the end of its session", e);
            }
        }
    }

    private void hire() {
        for (Peer provider : remote.terms().offer().providers()) {
            if (crews.size() < MAX_AT_ONCE
                    && tried.size() < MAX_TRIED
                    && provider.isReachableFrom(originScope)
                    && tried.add(provider.url())) {
                start(
                        manifest.proved()
                                ? new ProvedSource(remote, provider)
                                : new Source.Plain(remote, remote.linkTo(provider)));
            }
        }
        long patience = TIMEOUTS_BEFORE_ORIGIN * remote.timeout().toNanos();
        boolean slow = System.nanoTime() - waitingSince > patience && reports.isEmpty();
        if (crews.isEmpty() || (slow && crews.stream().noneMatch(Crew::isOrigin))) {
            start(new Source.Fallback(remote));
        }
    }

    private void start(Source source) {
        Crew crew = new Crew(source);
        crews.add(crew);
        for (int i = 0; i < Math.min(manifest.window(), manifest.blocks()); i++) {
            crew.threads.execute(crew::work);
        }
    }

    private void drop(Crew crew, Throwable cause) throws IOException {
        crew.dismiss();
        crews.remove(crew);
        if (cause instanceof Failure failure && !crew.isOrigin()) {
            observer.dropped(crew.source.url(), failure.getMessage());
        } else if (cause instanceof Failure failure && failure.code.isPassing() && !crews.isEmpty()) {
            waitingSince = System.nanoTime(); // The origin is away, and slow providers are better than none.
        } else if (cause instanceof Error error) {
            throw error;
        } else {
            throw cause instanceof IOException e ? e : new IOException(cause);
        }
    }

    private @Nullable Report nextReport() throws InterruptedIOException {
        try {
            return reports.poll(TICK_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw ShareThreads.interrupted();
        }
    }

    /** The widest scope among the origin's addresses. One that only a proxy can resolve counts as public. */
    private static Peer.Scope scopeOf(URI origin) {
        try {
            return Arrays.stream(InetAddress.getAllByName(origin.getHost()))
                    .map(Peer.Scope::of)
                    .filter(scope -> scope != Peer.Scope.NONE)
                    .max(Comparator.naturalOrder())
                    .orElse(Peer.Scope.PUBLIC);
        } catch (UnknownHostException e) {
            return Peer.Scope.PUBLIC;
        }
    }

    /** Stops all crews. Once this returns, nothing more is written. */
    @Override
    public void close() {
        crews.forEach(Crew::dismiss);
    }

    private final class Crew implements Source.Sink {
        final Source source;
        final ExecutorService threads = Executors.newCachedThreadPool(ShareThreads.named("fetch"));
        private final BitSet taken = new BitSet();

        Crew(Source source) {
            this.source = source;
        }

        boolean isOrigin() {
            return source instanceof Source.Fallback;
        }

        void work() {
            try {
                byte[] buffer = new byte[manifest.length(0)];
                while (true) {
                    int spare = isOrigin() && wanted.isEmpty() ? takeFromOthers() : -1;
                    if (spare >= 0) {
                        source.fetch(spare, buffer, this);
                    } else {
                        fetchWanted(buffer);
                    }
                }
            } catch (IOException | InterruptedException | RuntimeException | Error e) {
                reports.add(new Failed(this, e));
            }
        }

        private void fetchWanted(byte[] buffer) throws IOException, InterruptedException {
            Integer index = takeWanted();
            try {
                if (index != null && missing.contains(index)) {
                    source.fetch(index, buffer, this);
                }
            } finally {
                // A block whose key the origin gave is stored although its source has failed.
                if (index != null && missing.contains(index)) {
                    wanted.addFirst(index);
                }
            }
        }

        /** Waits only briefly, since the origin's crew has other work when the queue stays empty. */
        private @Nullable Integer takeWanted() throws InterruptedException {
            Integer index = wanted.pollFirst(TICK_MILLIS, TimeUnit.MILLISECONDS);
            if (index != null) {
                take(index);
            }
            return index;
        }

        /**
         * A block that another crew is still fetching, or -1. Only the origin is asked for these: a session
         * sends a block once, and a provider would be credited for a copy.
         */
        private int takeFromOthers() {
            for (int index : missing) {
                if (take(index)) {
                    return index;
                }
            }
            return -1;
        }

        private synchronized boolean take(int index) {
            boolean first = !taken.get(index);
            taken.set(index);
            return first;
        }

        @Override
        public boolean offer(int index, byte[] block) throws IOException {
            if (!leaves.matches(index, block, manifest.length(index))) {
                return false;
            }
            // Excludes dismiss(): an interrupt during a write would close the file for every crew.
            synchronized (this) {
                if (threads.isShutdown()) {
                    throw new InterruptedIOException("dismissed");
                }
                part.write(index, block);
                if (missing.remove(index)) {
                    reports.add(new Stored(this, index));
                }
            }
            return true;
        }

        synchronized void dismiss() {
            threads.shutdownNow();
        }
    }
}
