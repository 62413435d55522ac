package dev.sporf.servlet;

import dev.sporf.prover.internal.attester.ApplicationFiles;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import dev.sporf.prover.internal.server.ResponseProver;
import dev.sporf.prover.internal.server.ServedSite;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A running filter's parts, from their start to their end. Thread-safe. */
record Deployment(Attester attester, Services services, Router router) implements AutoCloseable {
    private static final List<String> LOOPBACK_ORIGINS = Stream.of("http", "https")
            .flatMap(scheme -> Stream.of("localhost", "127.0.0.1", "[::1]").map(host -> scheme + "://" + host + ":*"))
            .toList();

    /** What a container runs or obeys without a class loader. Other files are content, which each proof covers. */
    private static final List<String> CODE_ENDINGS = List.of(".jsp", ".jspx", ".jspf");

    static Deployment start(FilterSettings settings, ServletContext context) throws IOException {
        Attester attester = Attester.open(settings.attester());
        ResponseProver prover;
        try {
            attester.measure(applicationFiles(settings, context));
            if (attester.isSoftware()) {
                writePolicy(attester, settings);
            }
            List<String> origins = settings.address().origins();
            ServedSite site = new ServedSite(
                    origins.isEmpty() ? null : origins.get(0),
                    settings.address().root(),
                    context::getMimeType);
            prover = ResponseProver.start(attester, settings.prover(), site);
        } catch (IOException | RuntimeException e) {
            attester.close();
            throw e;
        }
        Services services = new Services(
                prover,
                settings.address(),
                Dialect.of(context),
                Locations.of(context),
                HoldTimer.start(),
                settings.holdMillis(),
                new Budget(settings.bufferBytes(), settings.totalBufferBytes()),
                ConcurrentHashMap.newKeySet());
        EndpointHandler endpoints = new EndpointHandler(services, context.getContextPath());
        return new Deployment(attester, services, new Router(services, settings.paths(), endpoints));
    }

    private static Set<Path> applicationFiles(FilterSettings settings, ServletContext context) throws IOException {
        ClassLoader loader = Objects.requireNonNullElse(context.getClassLoader(), Deployment.class.getClassLoader());
        Set<Path> files = new LinkedHashSet<>(ApplicationFiles.of(loader));
        String unpacked = context.getRealPath("/");
        if (unpacked != null && Files.isDirectory(Path.of(unpacked, "WEB-INF"))) {
            files.add(Path.of(unpacked, "WEB-INF"));
            try (Stream<Path> all = Files.walk(Path.of(unpacked))) {
                all.filter(path -> CODE_ENDINGS.stream().anyMatch(path.toString()::endsWith))
                        .sorted()
                        .forEach(files::add);
            }
        }
        files.addAll(settings.measure());
        return files;
    }

    private static void writePolicy(Attester attester, FilterSettings settings) throws IOException {
        List<String> origins = settings.address().origins();
        Path file = settings.attester().stateDir().resolve("policy.json");
        Files.createDirectories(settings.attester().stateDir());
        MatchingPolicy.write(
                MatchingPolicy.web(
                        attester,
                        origins.isEmpty() ? LOOPBACK_ORIGINS : origins,
                        settings.address().endpoint(),
                        settings.prover().timeServers().isEmpty()),
                file);
        Services.LOG.log(
                Level.INFO, "Sporf: the software attester proves nothing about this machine; its policy is " + file);
    }

    void measure(Path file) throws IOException {
        attester.measure(List.of(file));
        services.prover().demandEpoch();
    }

    FilterStats stats() {
        return new FilterStats(services.prover().stats(), services.budget().used());
    }

    @Override
    public void close() {
        services.timer().close();
        services.prover().close();
        attester.close();
    }
}
