package dev.sporf.jmh.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A wrk process, which loads the server until it is closed. */
public final class Wrk implements AutoCloseable {
    private final Process process;

    private Wrk(URI url, int connections, List<String> headers, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d60m"));
        headers.forEach(line -> command.addAll(List.of("-H", line)));
        command.add(url.toString());
        command.addAll(List.of(more));
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new IOException("this suite needs the program wrk", e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    }

    public static Wrk pages(URI url, int connections, List<String> headers) throws IOException {
        return new Wrk(url, connections, headers);
    }

    /** Also asks for the follow-up proofs of every eleven pages that have them: at once, or {@code later}. */
    static Wrk pagesAndProofs(URI url, int connections, List<String> headers, Path folder, boolean later)
            throws IOException {
        Path script = folder.resolve("proofs.lua");
        try (InputStream text = Objects.requireNonNull(Wrk.class.getResourceAsStream("proofs.lua"))) {
            Files.write(script, text.readAllBytes());
        }
        return new Wrk(url, connections, headers, "-s", script.toString(), "--", later ? "later" : "now");
    }

    /** Fails if any response was an error, or a connection broke. Only an interrupt makes wrk report that. */
    @Override
    public void close() throws IOException {
        boolean lasted = process.isAlive();
        if (lasted) {
            new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start();
        }
        String report = new String(process.getInputStream().readAllBytes(), UTF_8);
        boolean broke = report.contains("Socket errors") && !report.contains("connect 0, read 0, write 0");
        if (!lasted || broke || report.contains("Non-2xx") || !report.contains("Requests/sec")) {
            throw new IOException("wrk met errors, or ended early:\n" + report);
        }
    }
}
