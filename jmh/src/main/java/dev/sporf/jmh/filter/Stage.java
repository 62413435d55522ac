package dev.sporf.jmh.filter;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * One Jetty server on loopback that gives every request to the variant whose turn it is. So the variants share their
 * connections, threads and compiled code, and a turn can be far shorter than a swing in the machine's speed.
 */
final class Stage implements AutoCloseable {
    private static final String PAGE = "page.html";

    final URI url;
    final LongAdder endpointRequests = new LongAdder();

    private final List<Thread> workers = new CopyOnWriteArrayList<>();
    private final Map<ServerVariant, RunningSite> sites = new EnumMap<>(ServerVariant.class);
    private final Server server;
    private volatile RunningSite current;

    /** The latest site that has endpoints: a client may ask for a proof after that site's turn. */
    private volatile RunningSite prover;

    Stage(Path folder, List<ServerVariant> variants) throws Exception {
        QueuedThreadPool pool = new QueuedThreadPool() {
            @Override
            public Thread newThread(Runnable work) {
                Thread thread = super.newThread(work);
                workers.add(thread);
                return thread;
            }
        };
        // A thread that ended would take its CPU time with it.
        pool.setIdleTimeout(Integer.MAX_VALUE);
        server = new Server(pool);
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        connector.setAcceptQueueSize(1024);
        server.addConnector(connector);
        Switch turns = new Switch();
        server.setHandler(turns);
        server.start();

        url = URI.create("http://127.0.0.1:" + connector.getLocalPort() + "/" + PAGE);
        Path files = Files.createDirectory(folder.resolve("files"));
        Files.write(files.resolve(PAGE), PageServlet.page());
        for (ServerVariant variant : variants) {
            sites.put(variant, new RunningSite(variant, turns, url, folder.resolve(variant.name()), files));
        }
        current = site(variants.get(0));
        prover = current;
    }

    RunningSite site(ServerVariant variant) {
        return Objects.requireNonNull(sites.get(variant));
    }

    /** Begins that variant's turn. */
    RunningSite show(ServerVariant variant) {
        RunningSite site = site(variant);
        current = site;
        if (site.isSporf()) {
            prover = site;
        }
        return site;
    }

    /** Whether some filter's own threads are at work, which would disturb another variant's turn. */
    boolean isBusy() {
        return sites.values().stream().anyMatch(RunningSite::isBusy);
    }

    /** The CPU time so far of Jetty's threads, in the kernel too, and the collector's pauses. Compiling is left out. */
    long serverNanos() {
        long pauses = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
        return cpuNanos(workers.stream()) + pauses * 1_000_000;
    }

    static long cpuNanos(Stream<Thread> threads) {
        return threads.mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    @Override
    public void close() throws IOException {
        try {
            for (RunningSite site : sites.values()) {
                site.context.stop();
            }
            server.stop();
        } catch (Exception e) {
            throw new IOException("Jetty did not stop", e);
        }
    }

    private final class Switch extends Handler.Sequence {
        Switch() {
            super(true, List.of());
        }

        @Override
        public boolean handle(Request request, Response response, Callback callback) throws Exception {
            boolean isEndpoint = request.getHttpURI().getPath().startsWith("/.well-known/");
            RunningSite site = isEndpoint ? prover : current;
            (isEndpoint ? endpointRequests : site.pages).increment();
            return site.context.handle(request, response, callback);
        }
    }
}
