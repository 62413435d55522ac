package dev.sporf.jmh.streams;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.jmh.jvm.Child;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** An {@link EventServer} in its own JVM, and the streams that this JVM has open to it. */
final class Site implements AutoCloseable {
    /** Jetty keeps a direct buffer of 32 KiB for each stream, and by default those may take no more than the heap. */
    private static final List<String> MEMORY = List.of("-Xmx256m", "-XX:MaxDirectMemorySize=1g");

    private static final int OPENED_AT_ONCE = 100;

    /**
     * What it took to send some events.
     *
     * @param cpuMicros the server's, for each event
     * @param bytes for each event
     * @param perSecond events that the server sent
     * @param delayMicros from the write of each of the first stream's events until its reader had it
     */
    record Turn(double cpuMicros, double bytes, double perSecond, double[] delayMicros) {}

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService readers = Executors.newCachedThreadPool();
    private final List<Subscription> streams = new ArrayList<>();
    private final Child server;
    private final HttpRequest request;
    private final @Nullable SporfClient client;

    /** With a state folder the server has the filter, and its clients verify. */
    Site(@Nullable Path state) throws IOException {
        String[] arguments = state == null ? new String[0] : new String[] {state.toString()};
        server = new Child(EventServer.class, MEMORY, arguments);
        request =
                HttpRequest.newBuilder(URI.create(server.answer() + "/events")).build();
        client = state == null
                ? null
                : SporfClient.builder(Policy.read(state.resolve("policy.json")))
                        .httpClient(http)
                        .build();
    }

    /** Ends the streams that were open, and opens that many. Each has had its greeting. */
    void open(int count) throws Exception {
        server.ask("end");
        for (Subscription stream : streams) {
            stream.awaitEnd();
        }
        streams.clear();
        while (streams.size() < count) {
            List<Callable<Subscription>> batch =
                    Collections.nCopies(Math.min(OPENED_AT_ONCE, count - streams.size()), this::subscribe);
            for (Future<Subscription> opened : readers.invokeAll(batch)) {
                streams.add(opened.get());
            }
        }
        awaitAttested();
    }

    /** Has that many events sent to each stream. The turn lasts until all of them are read and attested. */
    Turn send(int events, int gapMillis) throws Exception {
        List<Future<double[]>> reads = streams.stream()
                .map(stream -> readers.submit(() -> read(stream, events)))
                .toList();
        double total = (double) events * streams.size();
        double cpu = server.cpuSeconds();
        long start = System.nanoTime();
        double bytes = Double.parseDouble(server.ask("send " + events + " " + gapMillis));
        double seconds = (System.nanoTime() - start) / 1e9;
        for (Future<double[]> read : reads) {
            read.get();
        }
        awaitAttested();
        cpu = server.cpuSeconds() - cpu;
        return new Turn(
                cpu * 1e6 / total, bytes / total, total / seconds, reads.get(0).get());
    }

    double serverMegabytes() throws IOException {
        return Double.parseDouble(server.ask("heap"));
    }

    double serverDirectMegabytes() throws IOException {
        return Double.parseDouble(server.ask("direct"));
    }

    /** The server's quotes in that time from its latest one. */
    Future<Double> quotes(int seconds) {
        return readers.submit(() -> Double.valueOf(server.ask("quotes " + seconds)));
    }

    private Subscription subscribe() throws IOException, InterruptedException {
        Subscription stream = client == null
                ? Subscription.plain(
                        http.send(request, BodyHandlers.ofInputStream()).body())
                : Subscription.verifying(client.stream(request, Level.SIGNED));
        stream.next();
        return stream;
    }

    private static double[] read(Subscription stream, int events) throws IOException {
        double[] micros = new double[events];
        for (int i = 0; i < events; i++) {
            long written = stream.next();
            micros[i] = (System.nanoTime() - written) / 1e3;
        }
        return micros;
    }

    private void awaitAttested() throws IOException {
        for (Subscription stream : streams) {
            stream.awaitAttested();
        }
    }

    @Override
    public void close() {
        readers.shutdownNow();
        server.close();
    }
}
