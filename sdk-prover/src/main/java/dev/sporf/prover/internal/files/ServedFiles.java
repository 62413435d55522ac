package dev.sporf.prover.internal.files;

import dev.sporf.attest.internal.wire.Exchange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which responses are static files, and the leaves that this run has sent for them. The folders say which bodies are
 * files, but only a response shows the fields that the application adds, so the first response makes the leaf.
 *
 * <p>A request can only append to the tree, and only a few times for each file. Nothing but a change in the folders
 * takes a leaf away, which starts a new tree. Thread-safe; a response whose leaf is known takes no lock.
 */
public final class ServedFiles {
    /** Enough for a few CORS origins or codings. A field that differs each time then gives ordinary proofs. */
    static final int MAX_FIELD_SETS = 4;

    /** The leaves of one file. */
    private record Sent(StaticFile file, List<byte[]> leaves) {
        boolean hasRoom() {
            return leaves.size() < MAX_FIELD_SETS;
        }

        boolean has(byte[] leaf) {
            for (byte[] known : leaves) {
                if (Arrays.equals(known, leaf)) {
                    return true;
                }
            }
            return false;
        }

        Sent with(byte[] leaf) {
            List<byte[]> more = new ArrayList<>(leaves);
            more.add(leaf);
            return new Sent(file, List.copyOf(more));
        }
    }

    private final String origin;
    private final Runnable demandQuote;
    private final Map<String, Sent> sentByUrlPath = new ConcurrentHashMap<>();

    /** Files in whose place the application has streamed something else. */
    private final Set<StaticFile> impersonated = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Map<String, StaticFile> byUrlPath;
    private volatile FileTree tree = new FileTree();

    public ServedFiles(String origin, Runnable demandQuote) {
        this.origin = origin;
        this.demandQuote = demandQuote;
    }

    /** Every leaf that holds, quoted or not. */
    public FileTree tree() {
        return tree;
    }

    /** Whether the folders have been read. Until then no response is a file, and no request can make a leaf. */
    public boolean isListed() {
        return byUrlPath != null;
    }

    /** The file that a finished response is. The digest is of the bytes really sent, so a changed file is none. */
    public @Nullable StaticFile fileOf(Exchange exchange, byte[] bodyDigest) {
        StaticFile file = fileFor(exchange);
        return file != null && file.hasDigest(bodyDigest) ? file : null;
    }

    /** The file that a response of this length seems to be. */
    public @Nullable StaticFile expectedFileOf(Exchange exchange, long length) {
        StaticFile file = fileFor(exchange);
        return file != null && file.version().size() == length && !impersonated.contains(file) && file.looksUnchanged()
                ? file
                : null;
    }

    /** Says that a response was not the file that it seemed to be. The file is expected no more until it changes. */
    public void distrust(StaticFile file) {
        impersonated.add(file);
    }

    /** The leaf of a file with this exchange's fields, which is in the tree from here on. Null if there is no room. */
    public byte @Nullable [] enter(StaticFile file, Exchange exchange) {
        byte[] leaf = exchange.fileLeaf(file.sha256());
        Sent sent = sentOf(file);
        return sent.has(leaf) || (sent.hasRoom() && append(file, leaf)) ? leaf : null;
    }

    /** Takes what the folders hold, and drops the leaves of files that have changed or gone. */
    void list(List<StaticFile> files) {
        Map<String, StaticFile> listed = new HashMap<>();
        files.forEach(file -> listed.put(file.urlPath(), file));
        synchronized (this) {
            byUrlPath = listed;
            impersonated.removeIf(file -> !file.equals(listed.get(file.urlPath())));
            int leaves = 0;
            for (Sent sent : sentByUrlPath.values()) {
                leaves += follow(sent, listed.get(sent.file.urlPath()));
            }
            if (leaves < tree.size()) {
                FileTree rest = new FileTree();
                sentByUrlPath.values().forEach(sent -> sent.leaves.forEach(rest::append));
                tree = rest;
            }
        }
        demandQuote.run();
    }

    @Nullable
    StaticFile at(String urlPath) {
        Map<String, StaticFile> listed = byUrlPath;
        return listed == null ? null : listed.get(urlPath);
    }

    /** Returns how many of the leaves still hold. */
    private int follow(Sent sent, @Nullable StaticFile now) {
        if (now == null || !now.hasDigest(sent.file.sha256())) {
            sentByUrlPath.remove(sent.file.urlPath());
            return 0;
        }
        return sent.leaves.size();
    }

    private synchronized boolean append(StaticFile file, byte[] leaf) {
        StaticFile now = at(file.urlPath());
        if (now == null || !now.hasDigest(file.sha256())) {
            return false;
        }
        Sent sent = sentOf(now);
        if (sent.has(leaf)) {
            return true;
        }
        if (!sent.hasRoom() || tree.size() == FileTree.MAX_LEAVES) {
            return false;
        }
        tree.append(leaf); // First, since another thread hands out the ticket as soon as it finds the leaf below.
        sentByUrlPath.put(now.urlPath(), sent.with(leaf));
        demandQuote.run();
        return true;
    }

    private Sent sentOf(StaticFile file) {
        Sent sent = sentByUrlPath.get(file.urlPath());
        return sent != null ? sent : new Sent(file, List.of());
    }

    private @Nullable StaticFile fileFor(Exchange exchange) {
        StaticFile file = at(exchange.path());
        boolean fits = file != null
                && exchange.status() == 200
                && exchange.method().equals("GET")
                && exchange.received() == null
                && exchange.origin().equals(origin);
        return fits ? file : null;
    }
}
